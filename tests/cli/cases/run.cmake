# Inputs go by name or by order, names and paths may hold '=', and an input that nothing reads may be left out.
thimble(run difference.thimble --input 5,7.npy --input n=1,2.npy OUT "difference: float32 .2.\n  4 5\n" "  6 9\n")
thimble(run difference.thimble --input "[x,y]=5,7.npy" --input a=b/c:0=n=1,2.npy OUT "  -4 -5\n")
thimble(run --input "[x,y]=n=1,2.npy" --input 5,7.npy difference.thimble --output difference --save new/földer
        --backend reference --threads 2 OUT "^$" ERR "^$")
expect_same_files(new/földer/output_0.npy 4,5.npy)

# A name's escape codes do not reach the terminal.
thimble(run difference.thimble --input 5,7.npy --input 5,7.npy OUT [[\\x1b.2J"\\xff: float32]])

thimble(run echo.thimble --input labels.txt OUT [["ant\\x0abee\\x0acat\\x0a"]])

thimble(run dense.thimble --input row.npy OUT "int8 .1, 3., dequantized\n  1 6 4\n")
thimble(run dense.thimble --input row.npy --labels labels.txt --top 2
        OUT "^  6.0000  bee .class 1.\n  4.0000  cat .class 2.\n$")
thimble(run detector.thimble --input row.npy --labels labels.txt
        OUT "^  3.0000  cat .class 2.  top 0.000, left 0.000, bottom 1.000, right 1.000\n$")
file(WRITE ${HERE}/short.txt "bee\ncat\n")
thimble(run dense.thimble --input row.npy --labels short.txt STATUS 1 ERR "short.txt.*2 labels for 3 classes")
thimble(run dense.thimble --input row.npy --labels short.txt --label-offset 1 OUT "^  6.0000  bee")

thimble(run ${digits}/digits.tflite --input ${digits}/seven.png --labels ${digits}/labels.txt
        OUT "^[^\n]*class 7" ERR "seven.png: .*pixels from")

# A picture's layout is not guessed when the model gives no shape.
thimble(run unsupported.pb --input odd=${digits}/seven.png --output y STATUS 1 ERR "--shape")
thimble(run unsupported.pb --input odd=${digits}/seven.png --output y --shape 1,5,6,1 OUT "float32 .1, 5, 6, 1.")
thimble(run dense.thimble --input row.npy --shape 2,2 STATUS 1 ERR "--shape says")

# Any tensor can be an input, which cuts off what comes before it.
thimble(run unsupported.pb --input odd=5,7.npy --output y OUT "  -5 -7\n")
