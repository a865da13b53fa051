// PyTorch's stable ABI has this function from 2.11 on.
extern "C" int torch_dtype_float8_e8m0fnu();

int Later() { return torch_dtype_float8_e8m0fnu(); }
