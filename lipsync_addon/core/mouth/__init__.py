"""The mouth as jaw, lips and tongue, and the shapes that stand for it."""
