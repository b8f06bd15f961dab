// A Vulkan layer that sits above the validation layer and appends its messages to stderr and to the
// file named by VALIDATION_REPORT. The validation layer's own log cannot do that: it writes a banner to
// stdout, which belongs to the program under test, and each new process truncates it.
#include <vulkan/vk_layer.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <vector>

namespace {

struct Instance {
    PFN_vkGetInstanceProcAddr next_lookup;
    VkDebugUtilsMessengerEXT messenger;
};

std::recursive_mutex lock;
// Never destroyed, since programs call Vulkan from their exit handlers.
auto &instances = *new std::map<VkInstance, Instance>;

#define NEXT(lookup, instance, name) reinterpret_cast<PFN_##name>(lookup(instance, #name))

VkBool32 report(VkDebugUtilsMessageSeverityFlagBitsEXT, VkDebugUtilsMessageTypeFlagsEXT,
                const VkDebugUtilsMessengerCallbackDataEXT *data, void *) {
    const char *id = data->pMessageIdName ? data->pMessageIdName : "";
    // The loader's remarks about the machine's set-up are not validation.
    if (!strcmp(id, "Loader Message")) return VK_FALSE;
    fprintf(stderr, "Vulkan validation [%s]: %s\n", id, data->pMessage);
    const char *path = getenv("VALIDATION_REPORT");
    if (FILE *file = path ? fopen(path, "ae") : nullptr) {
        fprintf(file, "%s\n", id);
        fclose(file);
    }
    return VK_FALSE;
}

VkResult create_instance(const VkInstanceCreateInfo *asked, const VkAllocationCallbacks *allocator,
                         VkInstance *instance) {
    auto *link = (VkLayerInstanceCreateInfo *)asked->pNext;
    while (link->sType != VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO || link->function != VK_LAYER_LINK_INFO)
        link = (VkLayerInstanceCreateInfo *)link->pNext;
    auto lookup = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;

    VkDebugUtilsMessengerCreateInfoEXT listener{VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT};
    listener.messageSeverity =
        VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT;
    listener.messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT;
    listener.pfnUserCallback = report;

    // A listener in the chain hears the creation and destruction of the instance; the messenger hears the rest.
    auto chained = listener;
    chained.pNext = asked->pNext;
    std::vector<const char *> extensions(asked->ppEnabledExtensionNames,
                                         asked->ppEnabledExtensionNames + asked->enabledExtensionCount);
    extensions.push_back(VK_EXT_DEBUG_UTILS_EXTENSION_NAME);
    auto info = *asked;
    info.pNext = &chained;
    info.enabledExtensionCount = extensions.size();
    info.ppEnabledExtensionNames = extensions.data();
    if (VkResult error = NEXT(lookup, nullptr, vkCreateInstance)(&info, allocator, instance)) return error;

    std::lock_guard guard(lock);
    Instance &state = instances[*instance] = {lookup};
    return NEXT(lookup, *instance, vkCreateDebugUtilsMessengerEXT)(*instance, &listener, nullptr, &state.messenger);
}

void destroy_instance(VkInstance instance, const VkAllocationCallbacks *allocator) {
    std::lock_guard guard(lock);
    Instance state = instances.extract(instance).mapped();
    NEXT(state.next_lookup, instance, vkDestroyDebugUtilsMessengerEXT)(instance, state.messenger, nullptr);
    NEXT(state.next_lookup, instance, vkDestroyInstance)(instance, allocator);
}

}  // namespace

// The layer has no vkGetDeviceProcAddr, so the loader leaves it out of device calls.
extern "C" PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char *name) {
    if (!strcmp(name, "vkCreateInstance")) return (PFN_vkVoidFunction)create_instance;
    if (!strcmp(name, "vkDestroyInstance")) return (PFN_vkVoidFunction)destroy_instance;
    std::lock_guard guard(lock);
    auto found = instances.find(instance);
    return found == instances.end() ? nullptr : found->second.next_lookup(instance, name);
}
