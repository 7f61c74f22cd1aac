#ifndef STRATA_BENCH_WORKLOADS_MATRIX_H_
#define STRATA_BENCH_WORKLOADS_MATRIX_H_

#include <cstdint>

#include "bench/workloads/tensor.h"

// Linear algebra on tensors. Only matrix.cc includes Eigen, which is slow to
// compile.
namespace demo {

// A borrowed tensor, read as a row-major matrix.
struct Matrix {
  const float* data;
  std::int64_t rows;
  std::int64_t columns;
};

// `columns` must divide the tensor's size.
inline Matrix AsMatrix(const Tensor& tensor, std::int64_t columns) {
  return {tensor.data(), tensor.size() / columns, columns};
}

enum class Transpose { kNeither, kLeft, kRight };

// Overwrites `product`, which must have the right size, with left * right.
void Gemm(Matrix left, Matrix right, Transpose transpose, Tensor& product);

// Adds `row` to each run of row.size() values in `matrix`.
void AddToRows(const Tensor& row, Tensor& matrix);

// Overwrites `sum` with the sum of the runs of sum.size() values in `matrix`.
void SumRows(const Tensor& matrix, Tensor& sum);

}  // namespace demo

#endif  // STRATA_BENCH_WORKLOADS_MATRIX_H_
