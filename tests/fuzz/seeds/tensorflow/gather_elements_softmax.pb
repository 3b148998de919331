
4
x_3Placeholder*
dtype0*
shape
:
0
x_5Placeholder*
dtype0*
shape:
l
#SparseSoftmaxCrossEntropyWithLogits#SparseSoftmaxCrossEntropyWithLogitsx_3x_5*
Tlabels0*
T0"ª