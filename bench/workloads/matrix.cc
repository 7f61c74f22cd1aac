#include "bench/workloads/matrix.h"

#include <Eigen/Core>
#include <cstdint>

#include "bench/workloads/tensor.h"
#include "strata/strata.h"

namespace demo {
namespace {

using RowMajor =
    Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

Eigen::Map<const RowMajor> View(Matrix matrix) {
  return {matrix.data, matrix.rows, matrix.columns};
}

template <typename Left, typename Right>
void Multiply(const Left& left, const Right& right, Tensor& product) {
  const std::int64_t m = left.rows();
  const std::int64_t k = left.cols();
  const std::int64_t n = right.cols();
  STRATA_OP_SCOPE("gemm",
                  strata::Op{.backend = "Eigen",
                             .flops = 2 * m * k * n,
                             .bytes = (m * k + k * n + m * n) * sizeof(float),
                             .params = {{"m", m}, {"n", n}, {"k", k}}});
  Eigen::Map<RowMajor>(product.data(), m, n).noalias() = left * right;
}

}  // namespace

void Gemm(Matrix left, Matrix right, Transpose transpose, Tensor& product) {
  switch (transpose) {
    case Transpose::kNeither:
      return Multiply(View(left), View(right), product);
    case Transpose::kLeft:
      return Multiply(View(left).transpose(), View(right), product);
    case Transpose::kRight:
      return Multiply(View(left), View(right).transpose(), product);
  }
}

void AddToRows(const Tensor& row, Tensor& matrix) {
  Eigen::Map<RowMajor>(matrix.data(), matrix.size() / row.size(), row.size())
      .rowwise() +=
      Eigen::Map<const Eigen::RowVectorXf>(row.data(), row.size());
}

void SumRows(const Tensor& matrix, Tensor& sum) {
  Eigen::Map<Eigen::RowVectorXf> total(sum.data(), sum.size());
  total.setZero();
  // Row by row, since colwise().sum() strides across the whole matrix.
  const auto rows = View(AsMatrix(matrix, sum.size()));
  for (Eigen::Index i = 0; i < rows.rows(); ++i) total += rows.row(i);
}

}  // namespace demo
