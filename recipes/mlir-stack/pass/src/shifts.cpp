#include "shifts.hpp"

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/IR/Matchers.h>
#include <mlir/Pass/Pass.h>

namespace shifts {
namespace {

void replace_with_shift(mlir::arith::MulIOp product) {
  llvm::APInt factor;
  const mlir::Type type = product.getType();
  if (!type.isIntOrIndex() || !mlir::matchPattern(product.getRhs(), mlir::m_ConstantInt(&factor))) return;
  if (!factor.isPowerOf2()) return;

  mlir::OpBuilder builder(product);
  const mlir::Value bits =
      builder.create<mlir::arith::ConstantOp>(product.getLoc(), builder.getIntegerAttr(type, factor.logBase2()));
  const mlir::Value shifted = builder.create<mlir::arith::ShLIOp>(product.getLoc(), product.getLhs(), bits);
  product.replaceAllUsesWith(shifted);
  product.erase();
}

struct MultiplyToShift : mlir::PassWrapper<MultiplyToShift, mlir::OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(MultiplyToShift)

  llvm::StringRef getArgument() const override { return "multiply-to-shift"; }
  llvm::StringRef getDescription() const override { return "Turn multiplications by a power of two into shifts"; }
  void runOnOperation() override { getOperation()->walk(replace_with_shift); }
};

}  // namespace

void register_pass() {
  mlir::PassRegistration<MultiplyToShift>();
}

}  // namespace shifts
