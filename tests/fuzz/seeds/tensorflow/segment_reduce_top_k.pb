
8
x_6Placeholder*
dtype0*
shape:
8
x_7Placeholder*
dtype0*
shape:
y
DenseToDenseSetOperation_2DenseToDenseSetOperationx_6x_7*
T0*
validate_indices(*
set_operationa-b"ª