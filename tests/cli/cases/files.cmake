# A compiled model gives its source's answers.
thimble(compile ${digits}/digits.tflite -o digits.thimble)
thimble(run ${digits}/digits.tflite --input ${digits}/seven.png --save source)
thimble(run digits.thimble --input ${digits}/seven.png --save compiled)
expect_same_files(source/output_0.npy compiled/output_0.npy)
thimble(compile unsupported.pb --input odd:0 --output y -o cut.thimble)
thimble(run cut.thimble --input odd:0=5,7.npy OUT "  -5 -7\n")

# A failure leaves what was there.
file(COPY_FILE ${HERE}/digits.thimble ${HERE}/kept.thimble)
thimble(compile unsupported.pb -o kept.thimble STATUS 1)
expect_same_files(kept.thimble digits.thimble)

file(COPY_FILE ${HERE}/unsupported.pb ${HERE}/own.pb)
thimble(compile own.pb --input odd -o ./own.pb STATUS 1 ERR "the model itself")
expect_same_files(own.pb unsupported.pb)

file(MAKE_DIRECTORY ${HERE}/saved/output_1.npy)
file(COPY_FILE ${HERE}/row.npy ${HERE}/saved/output_0.npy)
thimble(run difference.thimble --input 5,7.npy --input 5,7.npy --save saved STATUS 1 ERR output_1.npy)
expect_same_files(saved/output_0.npy row.npy)

file(GLOB_RECURSE strays ${HERE}/.thimble-*)
if(strays)
  message(SEND_ERROR "left behind: ${strays}")
endif()
