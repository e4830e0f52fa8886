// cuBLAS's products. Its matrices are column-major, so each call computes the transpose, B'·A'.
#include <cublasLt.h>
#include <cublas_v2.h>

#define TRY(call) \
    if (int status = (call)) return status

// What NVIDIA recommends for Hopper.
constexpr size_t WORKSPACE_BYTES = 32 << 20;

static void* workspace() {
    static void* memory = nullptr;
    if (!memory) cudaMalloc(&memory, WORKSPACE_BYTES);
    return memory;
}

static cublasHandle_t handle_on(cudaStream_t stream) {
    static cublasHandle_t handle = nullptr;
    if (!handle) cublasCreate(&handle);
    cublasSetStream(handle, stream);
    cublasSetWorkspace(handle, workspace(), WORKSPACE_BYTES);
    return handle;
}

// Dense row-major matrices. The math mode is the default, so f32 does not use TF32.
extern "C" int cublas_product(cudaStream_t stream, cudaDataType type, int m, int n, int k, int batches,
                              bool transposes_a, bool transposes_b, const void* a, const void* b, void* c) {
    const float singles[] = {1, 0};
    const double doubles[] = {1, 0};
    bool is_double = type == CUDA_R_64F;
    const void* one = is_double ? (const void*)&doubles[0] : &singles[0];
    const void* zero = is_double ? (const void*)&doubles[1] : &singles[1];
    auto compute = is_double ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F;
    auto op = [](bool transposes) { return transposes ? CUBLAS_OP_T : CUBLAS_OP_N; };
    int lda = transposes_a ? m : k, ldb = transposes_b ? k : n;
    cublasHandle_t handle = handle_on(stream);
    if (n == 1 && type == CUDA_R_32F && batches == 1) {
        return cublasSgemv(handle, op(!transposes_a), lda, transposes_a ? k : m, &singles[0], (const float*)a, lda,
                           (const float*)b, 1, &singles[1], (float*)c, 1);
    }
    if (batches == 1) {
        return cublasGemmEx(handle, op(transposes_b), op(transposes_a), n, m, k, one, b, type, ldb, a, type, lda,
                            zero, c, type, n, compute, CUBLAS_GEMM_DEFAULT);
    }
    return cublasGemmStridedBatchedEx(handle, op(transposes_b), op(transposes_a), n, m, k, one, b, type, ldb,
                                      1LL * k * n, a, type, lda, 1LL * m * k, zero, c, type, n, 1LL * m * n,
                                      batches, compute, CUBLAS_GEMM_DEFAULT);
}

// max(A·B + bias, 0) on square bf16 matrices. The plan is made when the side changes.
extern "C" int cublas_dense_layer(cudaStream_t stream, int side, const void* a, const void* b, const void* bias,
                                  void* c) {
    static cublasLtHandle_t handle;
    static cublasLtMatmulDesc_t product;
    static cublasLtMatrixLayout_t square;
    static cublasLtMatmulHeuristicResult_t plan;
    static int planned = 0;
    if (!handle) {
        cublasLtEpilogue_t epilogue = CUBLASLT_EPILOGUE_RELU_BIAS;
        TRY(cublasLtCreate(&handle));
        TRY(cublasLtMatmulDescCreate(&product, CUBLAS_COMPUTE_32F, CUDA_R_32F));
        TRY(cublasLtMatmulDescSetAttribute(product, CUBLASLT_MATMUL_DESC_EPILOGUE, &epilogue, sizeof epilogue));
    }
    TRY(cublasLtMatmulDescSetAttribute(product, CUBLASLT_MATMUL_DESC_BIAS_POINTER, &bias, sizeof bias));
    if (planned != side) {
        cublasLtMatmulPreference_t preference;
        int found;
        TRY(cublasLtMatrixLayoutCreate(&square, CUDA_R_16BF, side, side, side));
        TRY(cublasLtMatmulPreferenceCreate(&preference));
        TRY(cublasLtMatmulPreferenceSetAttribute(preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
                                                 &WORKSPACE_BYTES, sizeof WORKSPACE_BYTES));
        TRY(cublasLtMatmulAlgoGetHeuristic(handle, product, square, square, square, square, preference, 1, &plan,
                                           &found));
        planned = side;
    }
    const float one = 1, zero = 0;
    return cublasLtMatmul(handle, product, &one, b, square, a, square, &zero, c, square, c, square, &plan.algo,
                          workspace(), WORKSPACE_BYTES, stream);
}
