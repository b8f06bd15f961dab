# Blender as a module of Python 3.11. It needs the system's X11, xkbcommon and GL libraries, but no display.
python_with bpy==5.0.1
