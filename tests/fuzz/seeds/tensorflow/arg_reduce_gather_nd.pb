
.
xPlaceholder*
dtype0*
shape:
8
x_2Placeholder*
dtype0*
shape:
i
CTCGreedyDecoder_3CTCGreedyDecoderx_2x*
blank_indexÿÿÿÿÿÿÿÿÿ*
merge_repeated(*
T0"ª