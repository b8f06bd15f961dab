# Mesa's software Vulkan driver, the loader, the validation layer and the SPIR-V tools.
from_conda_forge mesa-lavapipe=26.2.3 libvulkan-loader=1.4.341 vulkan-validation-layers=1.4.341 \
    libvulkan-headers=1.4.341 spirv-tools=2026.4

# What a program needs on its library path, without the rest of lib/, which would shadow the system's
# libraries. Lavapipe needs a newer C++ runtime than the program may have loaded otherwise.
mkdir "$prefix/runtime"
ln -s ../lib/{libvulkan.so.1,libstdc++.so.6,libgcc_s.so.1} "$prefix/runtime"
sed 's|"libVkLayer|"../lib/libVkLayer|' "$prefix/share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json" \
    >"$prefix/runtime/validation.json"

c++ -std=c++17 -shared -fPIC -I "$prefix/include" "$tools/recipes/vulkan.report.cpp" -o "$prefix/runtime/libreport.so"
cp "$tools/recipes/vulkan.report.json" "$prefix/runtime"
