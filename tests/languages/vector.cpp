// The capacities of std::vector, in the format of ../go/capacities.go.
#include <cstdint>
#include <iostream>
#include <vector>

int main() {
    std::vector<uint64_t> pushed;
    std::cout << "push b8:";
    while (pushed.size() < 100000) {
        bool is_full = pushed.size() == pushed.capacity();
        pushed.push_back(0);
        if (is_full) std::cout << ' ' << pushed.capacity();
    }
    const size_t starts[][2] = {{0, 0}, {1, 1}, {0, 4}, {3, 10}, {9, 10}, {10, 10}, {33, 33}};
    for (auto [length, capacity] : starts) {
        std::cout << "\ngrow b8 " << length << ' ' << capacity << ':';
        for (size_t added = 1; added <= 40; added++) {
            std::vector<uint64_t> grown, more(added);
            grown.reserve(capacity);
            grown.resize(length);
            grown.insert(grown.end(), more.begin(), more.end());
            std::cout << ' ' << added << '=' << grown.capacity();
        }
    }
    std::cout << '\n';
}
