// Where a pixel starts in an image with rows of 1024 bytes and 3 bytes a pixel.
func.func @offset(%row: index, %column: index) -> index {
  %row_size = arith.constant 1024 : index
  %pixel_size = arith.constant 3 : index
  %above = arith.muli %row, %row_size : index
  %left = arith.muli %column, %pixel_size : index
  %offset = arith.addi %above, %left : index
  return %offset : index
}
