// TensorFlow ops for the CPU, written on its C interface alone, so that one
// binary loads into every release from 2.16 on.
//
//   namespace tf = tfal::tf;
//
//   TFAL_REGISTER_OP("Scale")
//       .Input("x: T")
//       .Attr("factor: float = 2")
//       .Attr("T: {float, double}")
//       .Output("y: T")
//       .SetShapeFn(tf::UnchangedShape);
//
//   template <typename T>
//   class ScaleOp {
//    public:
//     explicit ScaleOp(tf::Construction& node)
//         : factor_(node.attr<float>("factor")) {}
//
//     void Compute(tf::Context& context) const {
//       const tf::Tensor input = context.input(0);
//       const auto x = input.flat<T>();
//       const auto y = context.allocate_output(0, input.shape()).flat<T>();
//       for (int64_t i = 0; i < x.size(); ++i) y[i] = factor_ * x[i];
//     }
//
//    private:
//     const float factor_;
//   };
//
//   TFAL_REGISTER_KERNEL("Scale", ScaleOp<float>).TypeConstraint<float>("T");
//   TFAL_REGISTER_KERNEL("Scale", ScaleOp<double>).TypeConstraint<double>("T");
//
// A constructor, Compute or a shape function fails by throwing. As with an
// OpKernel, several threads may call Compute on one kernel at once.
#ifndef TFAL_TF_OP_H_
#define TFAL_TF_OP_H_

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <memory>
#include <mutex>
#include <new>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "tensorflow/c/kernels.h"
#include "tensorflow/c/ops.h"
#include "tensorflow/c/tf_tstring.h"
#include "tfal/internal/helpers.h"
#include "tfal/internal/proto_field.h"

namespace tfal::tf {

// ---- Errors

// Fails an op with this code. Of other exceptions, std::invalid_argument gives
// TF_INVALID_ARGUMENT, std::bad_alloc TF_RESOURCE_EXHAUSTED, and the rest
// TF_INTERNAL.
class Error : public std::runtime_error {
 public:
  Error(TF_Code code, const std::string& message)
      : std::runtime_error(message), code_(code) {}

  TF_Code code() const { return code_; }

 private:
  TF_Code code_;
};

// For calling the C interface directly.
class Status {
 public:
  Status() : status_(TF_NewStatus(), TF_DeleteStatus) {}

  operator TF_Status*() const { return status_.get(); }
  bool ok() const { return TF_GetCode(*this) == TF_OK; }
  void ThrowIfFailed() const {
    if (!ok()) throw Error(TF_GetCode(*this), TF_Message(*this));
  }

 private:
  std::unique_ptr<TF_Status, void (*)(TF_Status*)> status_;
};

// Owns an object of the C interface, given the function that deletes it.
template <typename T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

// ---- Tensors

// The size of each axis. In a shape function, a size may be kUnknown.
using Shape = std::vector<int64_t>;
inline constexpr int64_t kUnknown = -1;

// As TensorFlow prints it: "[2,?]".
inline std::string ToString(const Shape& shape) {
  std::string text = "[";
  for (const int64_t size : shape) {
    if (text.size() > 1) text += ',';
    text += size == kUnknown ? "?" : std::to_string(size);
  }
  return text + ']';
}

// An element of a string tensor, which holds any bytes.
class String {
 public:
  String(const String&) = delete;

  std::string_view view() const {
    return {TF_TString_GetDataPointer(&string_), TF_TString_GetSize(&string_)};
  }
  operator std::string_view() const { return view(); }

  String& operator=(std::string_view text) {
    // TensorFlow crashes when its allocation fails, so the same is tried first.
    if (text.size() > TF_TString_GetCapacity(&string_)) {
      ::operator delete(::operator new(text.size() + 16));
    }
    TF_TString_Copy(&string_, text.empty() ? "" : text.data(), text.size());
    return *this;
  }
  String& operator=(const String& other) {
    return this == &other ? *this : *this = other.view();
  }

 private:
  TF_TString string_;
};

// For the types that C++17 lacks, such as TF_HALF, use dtype() and data().
template <typename T>
constexpr TF_DataType TypeOf() {
  if constexpr (std::is_same_v<T, String>) {
    return TF_STRING;
  } else if constexpr (std::is_same_v<T, bool>) {
    return TF_BOOL;
  } else if constexpr (std::is_same_v<T, float>) {
    return TF_FLOAT;
  } else if constexpr (std::is_same_v<T, double>) {
    return TF_DOUBLE;
  } else {
    static_assert(std::is_integral_v<T> && sizeof(T) <= 8,
                  "a tensor holds numbers, bool or tfal::tf::String");
    constexpr bool kSigned = std::is_signed_v<T>;
    if (sizeof(T) == 1) return kSigned ? TF_INT8 : TF_UINT8;
    if (sizeof(T) == 2) return kSigned ? TF_INT16 : TF_UINT16;
    if (sizeof(T) == 4) return kSigned ? TF_INT32 : TF_UINT32;
    return kSigned ? TF_INT64 : TF_UINT64;
  }
}

// A tensor's elements, the last axis fastest. Those of an input or an output
// stay valid until Compute returns, even if the Tensor is gone.
template <typename T>
class Span {
 public:
  Span(T* data, int64_t size) : data_(data), size_(size) {}

  T* data() const { return data_; }
  int64_t size() const { return size_; }
  T* begin() const { return data_; }
  T* end() const { return data_ + size_; }
  T& operator[](int64_t index) const { return data_[index]; }

 private:
  T* data_;
  int64_t size_;
};

// A tensor to read. Copies share its memory.
class Tensor {
 public:
  // Takes ownership.
  explicit Tensor(TF_Tensor* tensor) : tensor_(tensor, TF_DeleteTensor) {}

  TF_DataType dtype() const { return TF_TensorType(get()); }
  int rank() const { return TF_NumDims(get()); }
  // The number of elements.
  int64_t size() const { return TF_TensorElementCount(get()); }

  // A negative axis counts from the end.
  int64_t dim(int axis) const {
    const int axes = rank();
    if (axis < -axes || axis >= axes) {
      throw std::invalid_argument("a tensor of shape " + ToString(shape()) +
                                  " has no axis " + std::to_string(axis));
    }
    return TF_Dim(get(), axis < 0 ? axis + axes : axis);
  }

  Shape shape() const {
    Shape sizes(rank());
    for (size_t axis = 0; axis < sizes.size(); ++axis) {
      sizes[axis] = TF_Dim(get(), axis);
    }
    return sizes;
  }

  // Throws unless the rank is `expected`. `name` stands for the tensor.
  void CheckRank(int expected, std::string_view name) const {
    if (rank() == expected) return;
    throw std::invalid_argument(
        std::string(name) + " must " +
        (expected ? "have rank " + std::to_string(expected) : "be a scalar") +
        ", but has shape " + ToString(shape()));
  }

  // These throw unless T is the tensor's type.
  template <typename T>
  Span<const T> flat() const {
    return {Elements<T>(), size()};
  }
  template <typename T>
  const T& scalar(std::string_view name = "the tensor") const {
    CheckRank(0, name);
    return *Elements<T>();
  }

  const void* data() const { return TF_TensorData(get()); }
  TF_Tensor* get() const { return tensor_.get(); }

 protected:
  template <typename T>
  T* Elements() const {
    if (dtype() != TypeOf<T>()) {
      throw Error(TF_INTERNAL, "the kernel takes a tensor of TF_DataType " +
                                   std::to_string(dtype()) + " for one of " +
                                   std::to_string(TypeOf<T>()));
    }
    return static_cast<T*>(TF_TensorData(get()));
  }

 private:
  std::shared_ptr<TF_Tensor> tensor_;
};

// A tensor to write. At first strings are empty, and numbers undefined.
class OutputTensor : public Tensor {
 public:
  using Tensor::Tensor;

  template <typename T>
  Span<T> flat() const {
    return {Elements<T>(), size()};
  }
  template <typename T>
  T& scalar() const {
    CheckRank(0, "the output");
    return *Elements<T>();
  }
  void* data() const { return TF_TensorData(get()); }
};

namespace internal {

// No exception may reach TensorFlow.
template <typename Body>
void Catch(TF_Status* status, Body&& body) noexcept {
  try {
    body();
  } catch (const Error& error) {
    TF_SetStatus(status, error.code(), error.what());
  } catch (const std::invalid_argument& error) {
    TF_SetStatus(status, TF_INVALID_ARGUMENT, error.what());
  } catch (const std::bad_alloc&) {
    TF_SetStatus(status, TF_RESOURCE_EXHAUSTED, "out of memory");
  } catch (const std::exception& error) {
    // Even std::out_of_range: TF_OUT_OF_RANGE would quietly end a dataset.
    TF_SetStatus(status, TF_INTERNAL, error.what());
  } catch (...) {
    TF_SetStatus(status, TF_INTERNAL, "the op threw an unknown exception");
  }
}

// TensorFlow ends the process on a shape that fails this.
inline void CheckOutputShape(const Shape& shape, int64_t least_size) {
  constexpr size_t kMaxRank = 253;
  constexpr int64_t kMaxElements = INT64_MAX / 1024;  // So bytes fit too.
  bool is_valid = shape.size() <= kMaxRank;
  int64_t elements = 1;
  for (const int64_t size : shape) {
    is_valid = is_valid && size >= least_size &&
               !__builtin_mul_overflow(elements, std::abs(size), &elements);
  }
  if (!is_valid || elements > kMaxElements) {
    throw std::invalid_argument("no output can have shape " + ToString(shape));
  }
}

}  // namespace internal

// ---- Kernels

// What a kernel's constructor is given. A kernel needs no constructor.
class Construction {
 public:
  explicit Construction(TF_OpKernelConstruction* node) : node_(node) {}

  // T is int32_t, int64_t, float, bool, std::string or TF_DataType, or a
  // std::vector of one of those.
  template <typename T>
  T attr(const char* name) const {
    T value{};
    Read(name, value);
    return value;
  }

  TF_OpKernelConstruction* get() const { return node_; }

 private:
  template <typename Getter, typename... Arguments>
  void Call(Getter getter, const char* name, Arguments... arguments) const {
    const Status status;
    getter(node_, name, arguments..., status);
    status.ThrowIfFailed();
  }

  // The number of a list's elements, and the bytes of all strings.
  std::pair<int32_t, int32_t> Sizes(const char* name) const {
    int32_t count = 0, bytes = 0;
    Call(TF_OpKernelConstruction_GetAttrSize, name, &count, &bytes);
    return {std::max(count, 0), std::max(bytes, 0)};
  }

  template <typename T, typename Getter>
  std::vector<T> List(Getter getter, const char* name) const {
    std::vector<T> values(Sizes(name).first);
    Call(getter, name, values.data(), values.size());
    return values;
  }

  void Read(const char* name, int32_t& value) const {
    Call(TF_OpKernelConstruction_GetAttrInt32, name, &value);
  }
  void Read(const char* name, int64_t& value) const {
    Call(TF_OpKernelConstruction_GetAttrInt64, name, &value);
  }
  void Read(const char* name, float& value) const {
    Call(TF_OpKernelConstruction_GetAttrFloat, name, &value);
  }
  void Read(const char* name, TF_DataType& value) const {
    Call(TF_OpKernelConstruction_GetAttrType, name, &value);
  }
  void Read(const char* name, bool& value) const {
    TF_Bool flag;
    Call(TF_OpKernelConstruction_GetAttrBool, name, &flag);
    value = flag;
  }
  void Read(const char* name, std::string& value) const {
    value.resize(Sizes(name).second);
    Call(TF_OpKernelConstruction_GetAttrString, name, value.data(),
         value.size());
  }
  void Read(const char* name, std::vector<int32_t>& values) const {
    values = List<int32_t>(TF_OpKernelConstruction_GetAttrInt32List, name);
  }
  void Read(const char* name, std::vector<int64_t>& values) const {
    values = List<int64_t>(TF_OpKernelConstruction_GetAttrInt64List, name);
  }
  void Read(const char* name, std::vector<float>& values) const {
    values = List<float>(TF_OpKernelConstruction_GetAttrFloatList, name);
  }
  void Read(const char* name, std::vector<TF_DataType>& values) const {
    values = List<TF_DataType>(TF_OpKernelConstruction_GetAttrTypeList, name);
  }
  void Read(const char* name, std::vector<bool>& values) const {
    const auto flags =
        List<TF_Bool>(TF_OpKernelConstruction_GetAttrBoolList, name);
    values.assign(flags.begin(), flags.end());
  }
  void Read(const char* name, std::vector<std::string>& values) const {
    const auto [count, bytes] = Sizes(name);
    std::vector<char*> starts(count);
    std::vector<size_t> sizes(count);
    std::string storage(bytes, '\0');
    Call(TF_OpKernelConstruction_GetAttrStringList, name, starts.data(),
         sizes.data(), count, storage.data(), storage.size());
    for (int i = 0; i < count; ++i) values.emplace_back(starts[i], sizes[i]);
  }

  TF_OpKernelConstruction* node_;
};

// What Compute is given. An index counts each tensor of a list. Use the context
// only on the thread that called Compute.
class Context {
 public:
  // The kernel keeps `num_threads`, at first 0, since asking takes long.
  Context(TF_OpKernelContext* context, std::atomic<int>& num_threads)
      : context_(context), num_threads_(num_threads) {}

  int num_inputs() const { return TF_NumInputs(context_); }
  int num_outputs() const { return TF_NumOutputs(context_); }

  Tensor input(int index) const {
    if (index < 0 || index >= num_inputs()) {
      throw Error(TF_INTERNAL, "the op has no input " + std::to_string(index));
    }
    TF_Tensor* tensor = nullptr;
    TF_GetInput(context_, index, &tensor, status_);
    ThrowIfFailed();
    return Tensor(tensor);
  }

  // The tensors of an input such as "values: N * float".
  std::vector<Tensor> input_list(const char* name) const {
    TF_InputRange_Args range{TF_InputRange_Args_STRUCT_SIZE, nullptr, 0, 0,
                             status_};
    TF_InputRange(context_, name, &range);
    ThrowIfFailed();
    std::vector<Tensor> tensors;
    for (int i = range.start; i < range.stop; ++i) tensors.push_back(input(i));
    return tensors;
  }

  // Its type is the one that the op declares.
  OutputTensor allocate_output(int index, const Shape& shape) const {
    internal::CheckOutputShape(shape, 0);
    // TensorFlow does not read the size in bytes.
    TF_Tensor* const tensor =
        TF_AllocateOutput(context_, index, OutputType(index), shape.data(),
                          shape.size(), 0, status_);
    ThrowIfFailed();
    return OutputTensor(tensor);
  }

  // Makes a tensor, such as an input, the output without copying it.
  void set_output(int index, const Tensor& tensor) const {
    if (tensor.dtype() != OutputType(index)) {
      throw Error(TF_INTERNAL, "the kernel gives output " +
                                   std::to_string(index) + " the wrong type");
    }
    TF_SetOutput(context_, index, tensor.get(), status_);
    ThrowIfFailed();
  }

  // The configured size of the intra-op pool.
  int num_threads() const {
    if (const int known = num_threads_) return known;
    // When TensorFlow folds constants it runs kernels with no configuration,
    // and asking for that crashes. It gives those steps the ids 0 and -1.
    const int64_t step = TF_StepId(context_);
    if (step == 0 || step == -1) return 1;
    return num_threads_ = ConfiguredThreads();
  }

  // Calls `body(i)` for each i in [0, count), on up to num_threads() threads.
  // If calls throw, so does this, with the exception of the lowest i.
  template <typename Body>
  void ParallelFor(int64_t count, Body&& body) const {
    const int threads = count < 2 ? 1 : std::min<int64_t>(count, num_threads());
    // Short enough to even out the load, and long enough for a cheap body.
    const int64_t block = std::max<int64_t>(1, count / (16 * threads));
    std::atomic<int64_t> next = 0;
    std::mutex mutex;
    int64_t failed_block = count;
    std::exception_ptr failure;
    auto work = [&]() noexcept {
      for (int64_t begin; (begin = next.fetch_add(block)) < count;) {
        try {
          const int64_t end = std::min(begin + block, count);
          for (int64_t i = begin; i < end; ++i) body(i);
        } catch (...) {
          next = count;
          const std::lock_guard lock(mutex);
          if (begin > failed_block) return;
          failed_block = begin;
          failure = std::current_exception();
        }
      }
    };
    if (threads == 1) {
      work();
    } else {
      internal::Helpers::Get().Run(threads - 1, num_threads() - 1, work);
    }
    if (failure) std::rethrow_exception(failure);
  }

  TF_OpKernelContext* get() const { return context_; }

 private:
  // Some calls leave the status as it is when they succeed.
  void ThrowIfFailed() const {
    if (!status_.ok()) std::exchange(status_, Status()).ThrowIfFailed();
  }

  TF_DataType OutputType(int index) const {
    if (index < 0 || index >= num_outputs()) {
      throw Error(TF_INTERNAL, "the op has no output " + std::to_string(index));
    }
    return TF_ExpectedOutputDataType(context_, index);
  }

  int ConfiguredThreads() const {
    const Owned<TF_Buffer> config(TF_NewBuffer(), TF_DeleteBuffer);
    TF_GetSerializedConfigProto(context_, config.get(), status_);
    ThrowIfFailed();
    constexpr int kIntraOpThreadsField = 2;
    const int count =
        internal::ProtoField(*config, kIntraOpThreadsField).integer;
    static const int default_count = internal::DefaultThreads();
    return count == 0 ? default_count : std::max(count, 1);
  }

  TF_OpKernelContext* context_;
  mutable Status status_;
  std::atomic<int>& num_threads_;
};

// ---- Shape functions

// What a shape function is given. An output that it does not set is of unknown
// rank. The C interface shows it no attribute but types, and no input's value.
class ShapeContext {
 public:
  explicit ShapeContext(TF_ShapeInferenceContext* context) : context_(context) {
    const Status status;
    TF_ShapeInferenceContextSetUnknownShape(context_, status);
    status.ThrowIfFailed();
  }

  int num_inputs() const { return TF_ShapeInferenceContextNumInputs(context_); }

  // Empty if even the rank is unknown.
  std::optional<Shape> input(int index) const {
    const Handle shape = Input(index);
    if (!TF_ShapeInferenceContextRankKnown(context_, shape.get())) return {};
    return Sizes(shape);
  }

  // Throws if the input is known to have another rank.
  Shape input(int index, int rank) const {
    const Handle ranked = Own(TF_NewShapeHandle());
    const Status status;
    TF_ShapeInferenceContextWithRank(context_, Input(index).get(), rank,
                                     ranked.get(), status);
    status.ThrowIfFailed();
    return Sizes(ranked);
  }

  // Returns whether the op has this output, which is the only way to count
  // them. An empty `shape` is a scalar's.
  bool set_output(int index, const Shape& shape) const {
    internal::CheckOutputShape(shape, kUnknown);
    const Status status;
    Handle whole = Own(TF_ShapeInferenceContextScalar(context_));
    for (const int64_t size : shape) {
      const Handle axis =
          Own(TF_ShapeInferenceContextVectorFromSize(context_, size));
      Handle longer = Own(TF_NewShapeHandle());
      TF_ShapeInferenceContextConcatenateShapes(
          context_, whole.get(), axis.get(), longer.get(), status);
      status.ThrowIfFailed();
      whole = std::move(longer);
    }
    TF_ShapeInferenceContextSetOutput(context_, index, whole.get(), status);
    return status.ok();
  }

  TF_ShapeInferenceContext* get() const { return context_; }

 private:
  using Handle = Owned<TF_ShapeHandle>;

  static Handle Own(TF_ShapeHandle* shape) {
    return {shape, TF_DeleteShapeHandle};
  }

  Handle Input(int index) const {
    Handle shape = Own(TF_NewShapeHandle());
    const Status status;
    TF_ShapeInferenceContextGetInput(context_, index, shape.get(), status);
    status.ThrowIfFailed();
    return shape;
  }

  Shape Sizes(const Handle& shape) const {
    Shape sizes(TF_ShapeInferenceContextRank(context_, shape.get()));
    const Owned<TF_DimensionHandle> size(TF_NewDimensionHandle(),
                                         TF_DeleteDimensionHandle);
    for (size_t axis = 0; axis < sizes.size(); ++axis) {
      TF_ShapeInferenceContextDim(context_, shape.get(), axis, size.get());
      sizes[axis] = TF_DimensionHandleValue(size.get());
    }
    return sizes;
  }

  TF_ShapeInferenceContext* context_;
};

// The size of two axes that must agree. Throws if they are known not to.
inline int64_t Merge(int64_t first, int64_t second) {
  if (first == kUnknown || second == kUnknown || first == second) {
    return std::max(first, second);
  }
  throw std::invalid_argument("Dimensions must be equal, but are " +
                              std::to_string(first) + " and " +
                              std::to_string(second));
}

// Two common shape functions, for an op's first output.
inline void UnchangedShape(ShapeContext& context) {
  if (const auto shape = context.input(0)) context.set_output(0, *shape);
}
inline void ScalarShape(ShapeContext& context) { context.set_output(0, {}); }

// ---- Registration

// What TFAL_REGISTER_OP gives. The specifications are those of REGISTER_OP.
class OpBuilder {
 public:
  using ShapeFn = void (*)(ShapeContext&);

  // TensorFlow passes a shape function no data of ours. So each op needs a
  // function of its own, which a type that is unique to the op gives it.
  template <typename Unique>
  OpBuilder(const char* name, Unique) : op_(TF_NewOpDefinitionBuilder(name)) {
    static ShapeFn shape_fn = nullptr;
    shape_fn_ = &shape_fn;
    TF_OpDefinitionBuilderSetShapeInferenceFunction(
        op_, [](TF_ShapeInferenceContext* raw, TF_Status* status) {
          internal::Catch(status, [raw] {
            ShapeContext context(raw);
            if (shape_fn) shape_fn(context);
          });
        });
  }

  OpBuilder& Input(const char* spec) {
    TF_OpDefinitionBuilderAddInput(op_, spec);
    return *this;
  }
  OpBuilder& Output(const char* spec) {
    TF_OpDefinitionBuilderAddOutput(op_, spec);
    return *this;
  }
  OpBuilder& Attr(const char* spec) {
    TF_OpDefinitionBuilderAddAttr(op_, spec);
    return *this;
  }
  OpBuilder& SetIsStateful() {
    TF_OpDefinitionBuilderSetIsStateful(op_, true);
    return *this;
  }
  OpBuilder& SetShapeFn(ShapeFn shape_fn) {
    *shape_fn_ = shape_fn;
    return *this;
  }

  // TensorFlow reports a bad specification when it loads the library.
  void Register() const { TF_RegisterOpDefinition(op_, Status()); }

 private:
  TF_OpDefinitionBuilder* op_;
  ShapeFn* shape_fn_;
};

// What TFAL_REGISTER_KERNEL gives.
class KernelBuilder {
 public:
  template <typename Kernel>
  static KernelBuilder For(const char* op) {
    const auto destroy = [](void* self) {
      delete static_cast<Instance<Kernel>*>(self);
    };
    return {op, TF_NewKernelBuilder(op, "CPU", Create<Kernel>, Compute<Kernel>,
                                    destroy)};
  }

  // The kernel is only for nodes whose attribute `name` is this type.
  KernelBuilder& TypeConstraint(const char* name, TF_DataType type) {
    const Status status;
    TF_KernelBuilder_TypeConstraint(kernel_, name, type, status);
    if (!status.ok()) {
      // Nothing can catch an exception while a library loads.
      std::fprintf(stderr, "%s has no kernel: %s\n", op_, TF_Message(status));
      is_valid_ = false;
    }
    return *this;
  }
  template <typename T>
  KernelBuilder& TypeConstraint(const char* name) {
    return TypeConstraint(name, TypeOf<T>());
  }

  void Register() const {
    if (is_valid_) TF_RegisterKernelBuilder(op_, kernel_, Status());
  }

 private:
  template <typename Kernel>
  struct Instance {
    Kernel kernel;
    std::atomic<int> num_threads = 0;
  };

  KernelBuilder(const char* op, TF_KernelBuilder* kernel)
      : op_(op), kernel_(kernel) {}

  template <typename Kernel>
  static void* Create(TF_OpKernelConstruction* raw) {
    Instance<Kernel>* instance = nullptr;
    const Status status;
    internal::Catch(status, [&] {
      if constexpr (std::is_constructible_v<Kernel, Construction&>) {
        Construction node(raw);
        instance = new Instance<Kernel>{Kernel(node)};
      } else {
        instance = new Instance<Kernel>{Kernel()};
      }
    });
    if (!status.ok()) TF_OpKernelConstruction_Failure(raw, status);
    return instance;
  }

  template <typename Kernel>
  static void Compute(void* self, TF_OpKernelContext* raw) {
    const Status status;
    internal::Catch(status, [&] {
      auto& instance = *static_cast<Instance<Kernel>*>(self);
      Context context(raw, instance.num_threads);
      instance.kernel.Compute(context);
    });
    if (!status.ok()) TF_OpKernelContext_Failure(raw, status);
  }

  const char* op_;
  TF_KernelBuilder* kernel_;
  bool is_valid_ = true;
};

namespace internal {

struct Registration {
  template <typename Builder>
  Registration(const Builder& builder) {
    builder.Register();
  }
};

}  // namespace internal
}  // namespace tfal::tf

#define TFAL_INTERNAL_JOIN(a, b) a##b
#define TFAL_INTERNAL_REGISTER(number)                                \
  static const ::tfal::tf::internal::Registration TFAL_INTERNAL_JOIN( \
      tfal_registration_, number) [[maybe_unused]] =

// Declares an op. Follow it with the methods of OpBuilder.
#define TFAL_REGISTER_OP(name) \
  TFAL_INTERNAL_REGISTER(__COUNTER__)::tfal::tf::OpBuilder(name, [] {})

// TFAL_REGISTER_KERNEL("Op", Class) gives an op its kernel: a class with
// `void Compute(Context&)`. Type constraints may follow.
#define TFAL_REGISTER_KERNEL(op, ...) \
  TFAL_INTERNAL_REGISTER(__COUNTER__) \
  ::tfal::tf::KernelBuilder::For<__VA_ARGS__>(op)

#endif  // TFAL_TF_OP_H_
