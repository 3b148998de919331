thimble(bench dense.thimble --shape x=5,2 --runs 4 --profile --json)
foreach(key IN ITEMS load_ms first_ms min_ms median_ms peak_rss_mb)
  expect_json(${key} "[0-9.e-]+")
endforeach()
expect_json(runs 4)
expect_json(steps 0 nodes 0 head/dense)
expect_json(steps 0 macs 30)
expect_json(steps 0 output_shape 0 5)
thimble(bench difference.thimble --input "[x,y]=5,7.npy" --shape a=b/c:0=2 --seconds 0 --profile
        OUT "median .* of 3 runs" "GMAC/s")

thimble(inspect dense.thimble --shape 7,2 --json)
expect_json(inputs 0 shape 0 -1)
expect_json(outputs 0 zero_points 0 -100)
expect_json(compiled_operators FullyConnected 1)
expect_json(macs 42)
thimble(inspect difference.thimble --json OUT [["\\u001b.2J\\"\\ufffd"]])
expect_json(inputs 0 name a=b/c:0)
thimble(inspect ${digits}/digits.tflite OUT "CONV_2D" "Weights: " "multiplies")

# The rest is still shown when an operator is not supported.
thimble(inspect unsupported.pb OUT "Inputs:\n  x" "1  Neg" "Not supported:\n  Mystery at \"odd\"")
thimble(inspect unsupported.pb --json)
expect_json(unsupported Mystery 0 odd)

thimble(backends OUT "cpu .*default" "reference" "chosen")
