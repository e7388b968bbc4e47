"""Without BLAS, numpy's own products are some twenty times slower, which a machine that has BLAS would not show."""

import ast
from pathlib import Path

import numpy as np
import pytest

from lipsync_addon.speech import matrices

BLAS_ONLY = {"dot", "vdot", "inner", "matmul", "matvec", "vecmat", "vecdot", "tensordot", "linalg"}


def needs_blas(node):
    return (
        isinstance(getattr(node, "op", None), ast.MatMult)
        or (isinstance(node, ast.Attribute) and node.attr in BLAS_ONLY)
        or (isinstance(node, ast.alias) and not BLAS_ONLY.isdisjoint(node.name.split(".")))
        or (isinstance(node, ast.keyword) and node.arg == "optimize")  # makes einsum hand over to the others
    )


def test_only_one_product_leans_on_blas():
    found = [
        (path.name, getattr(statement, "name", statement.lineno))
        for path in Path(matrices.__file__).parent.rglob("*.py")
        for statement in ast.parse(path.read_text("utf-8")).body
        if any(map(needs_blas, ast.walk(statement)))
    ]
    # The other is the eigenvectors of one small matrix, which numpy finds without BLAS too.
    assert sorted(found) == [("grouping.py", "_standardised"), ("matrices.py", "with_blas")]


@pytest.mark.parametrize(("seconds", "chosen"), [(0.3, "with_blas"), (1.1, "with_blas"), (5, "without_blas")])
def test_numpys_own_product_is_used_unless_it_is_clearly_slower(monkeypatch, seconds, chosen):
    monkeypatch.setattr(matrices, "_seconds", {matrices.with_blas: seconds, matrices.without_blas: 1}.get)
    assert matrices._faster_way.__wrapped__().__name__ == chosen


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("rows", [0, 1, 33])
def test_both_ways_give_the_same_product(rows, order):
    rng = np.random.default_rng(0)
    left, right = (np.asarray(rng.random(shape), np.float32, order) for shape in ((rows, 57), (57, 15)))
    product = matrices.without_blas(left, right)
    assert (product.dtype, product.shape, product.flags.c_contiguous) == (np.float32, (rows, 15), True)
    assert product == pytest.approx(matrices.with_blas(left, right), rel=1e-5)
