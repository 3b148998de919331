# pip would take the compiler that built Python, but the kernels are tuned with clang.
if(NOT THIMBLE_CHOSEN_CXX)
  find_program(THIMBLE_CLANG clang++-19)
  if(THIMBLE_CLANG)
    set(ENV{CXX} ${THIMBLE_CLANG})
  endif()
endif()
