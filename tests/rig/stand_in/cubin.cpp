// NVIDIA documents only that a cubin is an ELF file (CUDA Binary Utilities, "What is a CUDA
// Binary?"). The rest is read off nvcc's output, and a test of the stand-in checks it.

#include "rig/stand_in/cubin.h"

#include <elf.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>

namespace pulvinar::rig {
namespace {

template <class T>
T read_at(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

/// A fat binary is a header and then images, each with a header of its own.
const char* first_cubin(const char* fat_binary) {
  const char* image = fat_binary + read_at<std::uint16_t>(fat_binary + 6);
  const char* end = image + read_at<std::uint64_t>(fat_binary + 8);
  while (image < end) {
    const char* content = image + read_at<std::uint32_t>(image + 4);
    if (std::memcmp(content, ELFMAG, SELFMAG) == 0) return content;
    image = content + read_at<std::uint64_t>(image + 8);
  }
  return nullptr;
}

/// Each attribute has a byte for its format, one for its kind, and two for its value or length.
void read_attributes(std::span<const char> section, KernelLayout& layout) {
  constexpr char kFormatWithLength = 4;
  constexpr char kMaxThreads = 0x05;
  constexpr char kParameterInfo = 0x17;
  for (const char* next = section.data(); next < section.data() + section.size();) {
    const char* value = next + 4;
    if (next[1] == kMaxThreads) layout.most_threads = read_at<std::uint32_t>(value);
    if (next[1] == kParameterInfo) {
      const std::size_t index = read_at<std::uint16_t>(value + 4);
      layout.parameter_bytes.resize(std::max(layout.parameter_bytes.size(), index + 1));
      layout.parameter_bytes[index] = read_at<std::uint32_t>(value + 8) >> 18U;
    }
    next = value + (next[0] == kFormatWithLength ? read_at<std::uint16_t>(next + 2) : 0);
  }
}

}  // namespace

KernelLayout read_kernel_layout(const void* fat_binary, const std::string& mangled_name) {
  KernelLayout layout;
  const char* cubin = first_cubin(static_cast<const char*>(fat_binary));
  if (cubin == nullptr) return layout;
  const auto file = read_at<Elf64_Ehdr>(cubin);
  const auto section_at = [&](int index) {
    return read_at<Elf64_Shdr>(cubin + file.e_shoff + index * sizeof(Elf64_Shdr));
  };
  bool has_reserve = false;
  const char* names = cubin + section_at(file.e_shstrndx).sh_offset;
  for (int index = 0; index < file.e_shnum; ++index) {
    const Elf64_Shdr section = section_at(index);
    const char* name = names + section.sh_name;
    if (name == ".nv.shared." + mangled_name) layout.static_shared_bytes = section.sh_size;
    if (std::string_view(name).starts_with(".nv.shared.reserved")) has_reserve = true;
    if (name == ".text." + mangled_name) layout.registers = section.sh_info >> 24U;
    if (name == ".nv.info." + mangled_name) {
      read_attributes({cubin + section.sh_offset, section.sh_size}, layout);
    }
  }
  // From compute 9.0 on, the section includes the kilobyte that CUDA reserves for each block.
  if (has_reserve)
    layout.static_shared_bytes -= std::min<std::size_t>(layout.static_shared_bytes, 1024);
  return layout;
}

}  // namespace pulvinar::rig
