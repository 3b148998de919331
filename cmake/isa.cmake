# The instruction sets that kernels are compiled for, as in src/base/isa.h: their names in THIMBLE_ISAS, and for each
# its compiler flags and the Highway target that those must give.
include(CheckCXXSymbolExists)

macro(thimble_isa name highway_target)
  list(APPEND THIMBLE_ISAS ${name})
  set(THIMBLE_ISA_FLAGS_${name} -DTHIMBLE_ISA=${name} -DTHIMBLE_HIGHWAY_TARGET=${highway_target} ${ARGN})
endmacro()

# The compiler knows its target better than CMAKE_SYSTEM_PROCESSOR does.
foreach(architecture IN ITEMS x86_64 i386 aarch64 arm)
  check_cxx_symbol_exists(__${architecture}__ "" THIMBLE_IS_${architecture})
endforeach()

# These only add ways to multiply to another set, and so have only the kernels that use those.
foreach(isa IN ITEMS avxvnni avx512vnni neondot)
  set(THIMBLE_ISA_KERNELS_${isa} conv_dot.cc depthwise_dot.cc)
endforeach()
list(APPEND THIMBLE_ISA_KERNELS_neondot arm64/conv_half.cc)
set(THIMBLE_ISA_KERNELS_neonmatrix arm64/conv_matrix.cc)

set(THIMBLE_ISAS)
if(THIMBLE_IS_x86_64 OR THIMBLE_IS_i386)
  # Android and Apple targets assume more than SSE2.
  thimble_isa(sse2 HWY_SSE2 -msse2 -mno-sse3)
  thimble_isa(sse4 HWY_SSE4 -msse4.2 -mpopcnt)
endif()
if(THIMBLE_IS_x86_64)
  set(avx2 -mavx2 -mfma -mf16c -mbmi -mbmi2)
  set(avx512 ${avx2} -mavx512f -mavx512cd -mavx512dq -mavx512bw -mavx512vl)
  thimble_isa(avx2 HWY_AVX2 ${avx2})
  thimble_isa(avxvnni HWY_AVX2 ${avx2} -mavxvnni -DTHIMBLE_ISA_AVXVNNI)
  thimble_isa(avx512 HWY_AVX3 ${avx512})
  thimble_isa(avx512vnni HWY_AVX3 ${avx512} -mavx512vnni -DTHIMBLE_ISA_AVX512VNNI)
elseif(THIMBLE_IS_aarch64)
  thimble_isa(neon HWY_ALL_NEON)
  thimble_isa(neondot HWY_ALL_NEON -march=armv8.2-a+dotprod+fp16 -DTHIMBLE_ISA_NEONDOT)
  thimble_isa(neonmatrix HWY_ALL_NEON -march=armv8.2-a+dotprod+i8mm -DTHIMBLE_ISA_NEONDOT)
elseif(NOT THIMBLE_IS_i386)
  thimble_isa(portable HWY_EMU128 -UHWY_COMPILE_ONLY_STATIC -DHWY_COMPILE_ONLY_EMU128 -DHWY_BROKEN_EMU128=0)
  if(THIMBLE_IS_arm)
    thimble_isa(neon HWY_ALL_NEON -march=armv7-a -mfpu=neon-vfpv4)
  endif()
endif()
