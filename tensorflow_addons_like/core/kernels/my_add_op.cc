#if GOOGLE_CUDA
#define EIGEN_USE_GPU
#endif

#include "tensorflow_addons_like/core/kernels/my_add_op.h"

#include "absl/strings/str_cat.h"
#include "tensorflow/core/framework/op_kernel.h"

namespace tfal {
namespace {

using ::tensorflow::OpKernelContext;
using ::tensorflow::Tensor;

struct OnCpu {
  static absl::Status Add(OpKernelContext*, int64_t size, const int32_t* x,
                          const int32_t* y, int32_t* z) {
    for (int64_t i = 0; i < size; ++i) z[i] = MyAddElement(i, x[i], y[i]);
    return absl::OkStatus();
  }
};

template <typename Device>
class MyAddOp : public tensorflow::OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    const Tensor& x = context->input(0);
    const Tensor& y = context->input(1);
    OP_REQUIRES(
        context, x.shape() == y.shape(),
        absl::InvalidArgumentError(absl::StrCat(
            "x and y must have the same shape, but have ",
            x.shape().DebugString(), " and ", y.shape().DebugString())));
    Tensor* z = nullptr;
    OP_REQUIRES_OK(context, context->allocate_output(0, x.shape(), &z));
    if (x.NumElements() == 0) return;
    OP_REQUIRES_OK(
        context,
        Device::Add(context, x.NumElements(), x.flat<int32_t>().data(),
                    y.flat<int32_t>().data(), z->flat<int32_t>().data()));
  }
};

REGISTER_KERNEL_BUILDER(Name("MyAdd").Device(tensorflow::DEVICE_CPU),
                        MyAddOp<OnCpu>);

#if GOOGLE_CUDA
struct OnGpu {
  static absl::Status Add(OpKernelContext* context, int64_t size,
                          const int32_t* x, const int32_t* y, int32_t* z) {
    const cudaError_t error =
        LaunchMyAdd(context->eigen_gpu_device().stream(), size, x, y, z);
    return error == cudaSuccess
               ? absl::OkStatus()
               : absl::InternalError(cudaGetErrorString(error));
  }
};

REGISTER_KERNEL_BUILDER(Name("MyAdd").Device(tensorflow::DEVICE_GPU),
                        MyAddOp<OnGpu>);
#endif

}  // namespace
}  // namespace tfal
