"""Renders a small scene with Cycles on CUDA and on its own CPU device, and compares the two.

Both draw the same samples, so they differ only by rounding, and by the rare path that rounding sends another way.
"""

import sys
import tempfile

import bpy
import numpy as np

SIZE = 48


def add_material(texture_type: str, **inputs: float) -> bpy.types.Node:
    """Gives the newest object a material, and returns the node that colours it."""
    material = bpy.data.materials.new("")
    bpy.context.object.data.materials.append(material)
    nodes = material.node_tree.nodes
    surface = nodes["Principled BSDF"].inputs
    for name, value in inputs.items():
        surface[name].default_value = value
    texture = nodes.new(texture_type)
    material.node_tree.links.new(texture.outputs["Color"], surface["Base Color"])
    return texture


def build_scene() -> None:
    """Adds a floor with an image on it, and a metal ball, to the default cube, lamp and camera."""
    bpy.ops.mesh.primitive_plane_add(size=12, location=(0, 0, -1))
    image = bpy.data.images.new("grid", 64, 64)
    image.generated_type = "COLOR_GRID"
    add_material("ShaderNodeTexImage").image = image
    bpy.ops.mesh.primitive_uv_sphere_add(radius=0.8, location=(1.5, -1.8, -0.2))
    add_material("ShaderNodeTexNoise", Metallic=1, Roughness=0.2)

    scene = bpy.context.scene
    scene.render.engine = "CYCLES"
    scene.render.resolution_x = scene.render.resolution_y = SIZE
    scene.render.image_settings.file_format = "OPEN_EXR"
    scene.cycles.samples = 16
    scene.cycles.use_denoising = scene.cycles.use_adaptive_sampling = False


def use_cuda() -> None:
    preferences = bpy.context.preferences.addons["cycles"].preferences
    preferences.compute_device_type = "CUDA"
    devices = preferences.get_devices_for_type("CUDA")
    for device in devices:
        device.use = device.type == "CUDA"
    if not any(device.use for device in devices):
        sys.exit("Cycles found no CUDA device")


def render(device: str) -> np.ndarray:
    scene = bpy.context.scene
    scene.cycles.device = device
    with tempfile.TemporaryDirectory() as folder:
        scene.render.filepath = f"{folder}/{device}.exr"
        bpy.ops.render.render(write_still=True)
        return np.array(bpy.data.images.load(scene.render.filepath).pixels).reshape(-1, 4)[:, :3]


def main() -> None:
    build_scene()
    use_cuda()
    expected, actual = render("CPU"), render("GPU")
    errors = np.abs(actual - expected).max(1) / expected.mean()
    print(f"errors, as a share of the mean brightness: median {np.median(errors):.1e}, mean {errors.mean():.1e}")
    if not (expected.std() > 0.05 and np.median(errors) < 1e-4 and errors.mean() < 2e-3):
        sys.exit("The renders differ")
    print("The renders match")


if __name__ == "__main__":
    main()
