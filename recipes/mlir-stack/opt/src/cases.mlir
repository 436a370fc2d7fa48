// CHECK-LABEL: @by_eight
// CHECK: %[[BITS:.*]] = arith.constant 3 : i32
// CHECK: arith.shli %arg0, %[[BITS]]
func.func @by_eight(%x: i32) -> i32 {
  %factor = arith.constant 8 : i32
  %product = arith.muli %x, %factor : i32
  return %product : i32
}

// CHECK-LABEL: @by_six
// CHECK: arith.muli
func.func @by_six(%x: i32) -> i32 {
  %factor = arith.constant 6 : i32
  %product = arith.muli %x, %factor : i32
  return %product : i32
}
