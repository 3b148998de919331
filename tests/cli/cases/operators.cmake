thimble(operators --json OUT "\"CONV_2D\"" "\"Conv2D\"")
expect_json(tflite 0 "[A-Z].*")
expect_json(tensorflow 0 "[A-Z].*")

thimble(operators --markdown)
file(READ ${ROOT}/docs/operators.md page)
if(NOT out STREQUAL page)
  message(SEND_ERROR "The page is out of date. Run: thimble operators --markdown > docs/operators.md")
endif()
