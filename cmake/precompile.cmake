# Most sources take longer over the standard headers than over their own code. A compiler cache is better off without.
function(thimble_precompile target)
  if(TARGET ${target} AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
    target_precompile_headers(${target} PRIVATE ${ARGN})
  endif()
endfunction()

set(runtime_headers <algorithm> <atomic> <cmath> <memory> <span> <string_view>)
set(compiler_headers ${runtime_headers} <deque> <functional> <map> <optional> <set> <stdexcept> <string>
                     <unordered_map> <vector>)
thimble_precompile(thimble-runtime ${runtime_headers})
thimble_precompile(thimble-opencl-backend ${runtime_headers})
thimble_precompile(thimble-compiler ${compiler_headers})
thimble_precompile(thimble-commands ${compiler_headers} <filesystem> <fstream>)
thimble_precompile(thimble-tests ${compiler_headers} <random>)
thimble_precompile(thimble-kernel-tests ${compiler_headers} <random>)
foreach(isa IN LISTS THIMBLE_ISAS)
  thimble_precompile(thimble-kernels-${isa} ${runtime_headers} <hwy/highway.h>)
endforeach()
