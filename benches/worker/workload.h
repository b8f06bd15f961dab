// How a workload describes its data, its launches and its right answer.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <stdexcept>

#include "device.h"

// An array on the device, with the host's copy of it.
template <class T>
struct Array {
    std::vector<T> host;
    device::Buffer buffer;
    const T &operator[](size_t i) const { return host[i]; }
};

enum class Size { small, medium, large };

class Workload {
  public:
    explicit Workload(Size size) : size_(size) {}

    // What one run queues, in order.
    std::vector<std::function<void()>> steps;
    // Throws if a result is wrong.
    std::function<void()> check;
    // For a copy, the bytes that one run moves.
    size_t bytes = 0;

    int pick(int small, int medium, int large) const {
        return size_ == Size::small ? small : size_ == Size::medium ? medium : large;
    }

    uint32_t random_bits() {
        random_state_ = random_state_ * 6364136223846793005u + 1442695040888963407u;
        return random_state_ >> 32;
    }

    // Arrays live as long as the workload.
    template <class T>
    Array<T> &upload(std::vector<T> values) {
        size_t size = values.size() * sizeof(T);
        auto array = std::make_shared<Array<T>>(Array<T>{std::move(values), device::allocate(size)});
        device::write(array->buffer, array->host.data(), size);
        arrays_.push_back(array);
        return *array;
    }

    template <class T>
    Array<T> &random(size_t n, double low, double high) {
        std::vector<T> values(n);
        for (T &value : values) value = T(low + (high - low) * 0x1p-32 * random_bits());
        return upload(std::move(values));
    }

    // Starts out wrong, so that a kernel that does nothing fails its check.
    template <class T>
    Array<T> &output(size_t n) {
        return upload(std::vector<T>(n, T(-77)));
    }

    template <class... Arguments>
    void launch(const char *kernel, device::Extent grid, device::Extent block, const Arguments &...arguments) {
        steps.push_back(device::prepare({kernel, grid, block, false, {argument(arguments)...}}));
    }

    // Launches one independent thread for each point.
    template <class... Arguments>
    void for_each(const char *kernel, device::Extent points, const Arguments &...arguments) {
        auto block = points.y > 1 ? device::Extent(32, 8) : device::Extent(256);
        device::Extent grid((points.x + block.x - 1) / block.x, (points.y + block.y - 1) / block.y);
        steps.push_back(device::prepare({kernel, grid, block, true, {argument(arguments)...}}));
    }

    // Checks that `out[i]` is `reference(i)`, to within `tolerance`, at `samples` places or more that span the array.
    template <class T, class Reference>
    void expect(Array<T> &out, double tolerance, size_t samples, Reference reference) {
        check = [&out, tolerance, samples, reference] {
            size_t n = out.host.size();
            device::read(out.host.data(), out.buffer, n * sizeof(T));
            auto compare = [&](size_t i) {
                double expected = reference(i);
                if (!(std::abs(out[i] - expected) <= tolerance * std::max(1.0, std::abs(expected))))
                    throw std::runtime_error("result " + std::to_string(i) + " is " + std::to_string(out[i]) +
                                             ", not " + std::to_string(expected));
            };
            // An odd stride meets every lane and every column.
            for (size_t i = 0; i < n; i += n / samples / 2 * 2 + 1) compare(i);
            compare(n - 1);
        };
    }

    // The bytes that a kernel gets for a value.
    template <class T>
    static device::Argument argument(const T &value) {
        auto *start = reinterpret_cast<const std::byte *>(&value);
        return {start, start + sizeof value};
    }

    template <class T>
    static device::Argument argument(const Array<T> &array) {
        return argument(array.buffer.get());
    }

  private:
    Size size_;
    uint64_t random_state_ = 1;
    std::vector<std::shared_ptr<void>> arrays_;
};

// A sample count for references that are cheap enough to check every result.
constexpr size_t everywhere = SIZE_MAX;

struct Definition {
    std::string name, kind;
    void (*define)(Workload &);
};

inline std::vector<Definition> definitions;

#define WORKLOAD(name, kind)                                                                 \
    static void define_##name(Workload &w);                                                  \
    static bool listed_##name = (definitions.push_back({#name, kind, define_##name}), true); \
    static void define_##name(Workload &w)
