"""Writes baked lines as they play, for game engines, VRM apps and MMD."""

MODEL_SUFFIXES = (".glb", ".gltf", ".fbx")
MOTION_SUFFIXES = (".vrma", ".vmd")  # these hold one clip, for any model
SUFFIXES = (*MODEL_SUFFIXES, *MOTION_SUFFIXES)
