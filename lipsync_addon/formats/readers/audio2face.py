"""Audio2Face's JSON: the names of the shapes, and a matrix with a row of weights for each frame."""

from ...core.messages import LipSyncError, Message
from ...core.timeline import Take
from ..parsing.document import Document
from ..parsing.records import field, top
from ..parsing.weights import Frame, frame_rate, read_frames


def read(document: Document) -> Take | None:
    export = top(document)
    names, matrix = field(export, "facsNames"), field(export, "weightMat")
    if names is None and matrix is None:
        return None
    if len(document.json) > 1 or not isinstance(names, list) or not isinstance(matrix, list):
        raise LipSyncError("{file} needs one list 'facsNames' and one list 'weightMat'", file=document.name)
    fps, notes = frame_rate(document, field(export, "exportFps", "fps"), "exportFps")
    names = [str(name) for name in names]
    frames = (
        Frame(index / fps, names, row, Message("frame {number}", number=index)) for index, row in enumerate(matrix)
    )
    return read_frames(document, frames, notes)
