package dev.thimble.djl;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDArrayAdapter;
import ai.djl.ndarray.NDList;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.DataType;
import ai.djl.ndarray.types.Shape;
import ai.djl.ndarray.types.SparseFormat;

/** The array operations that the engine lacks, each refused by name. */
abstract class RefusingArray extends NDArrayAdapter {
  RefusingArray(NDManager manager, Shape shape, DataType type) {
    super(manager, null, shape, type, NDManager.nextUid());
  }

  @Override
  public void setRequiresGradient(boolean requiresGrad) {
    throw ThimbleEngine.refusal("setRequiresGradient");
  }

  @Override
  public NDArray getGradient() {
    throw ThimbleEngine.refusal("getGradient");
  }

  @Override
  public NDArray gatherNd(NDArray index) {
    throw ThimbleEngine.refusal("gatherNd");
  }

  @Override
  public NDArray put(NDArray index, NDArray value) {
    throw ThimbleEngine.refusal("put");
  }

  @Override
  public NDArray scatter(NDArray index, NDArray value, int axis) {
    throw ThimbleEngine.refusal("scatter");
  }

  @Override
  public NDArray sequenceMask(NDArray sequenceLength, float value) {
    throw ThimbleEngine.refusal("sequenceMask");
  }

  @Override
  public NDArray trace(int offset, int axis1, int axis2) {
    throw ThimbleEngine.refusal("trace");
  }

  @Override
  public NDArray fft(long length, long axis) {
    throw ThimbleEngine.refusal("fft");
  }

  @Override
  public NDArray ifft(long length, long axis) {
    throw ThimbleEngine.refusal("ifft");
  }

  @Override
  public NDArray rfft(long length, long axis) {
    throw ThimbleEngine.refusal("rfft");
  }

  @Override
  public NDArray irfft(long length, long axis) {
    throw ThimbleEngine.refusal("irfft");
  }

  @Override
  public NDArray stft(
      long nFft, long hopLength, boolean center, NDArray window, boolean normalize, boolean returnComplex) {
    throw ThimbleEngine.refusal("stft");
  }

  @Override
  public NDArray fft2(long[] sizes, long[] axes) {
    throw ThimbleEngine.refusal("fft2");
  }

  @Override
  public NDArray ifft2(long[] sizes, long[] axes) {
    throw ThimbleEngine.refusal("ifft2");
  }

  @Override
  public NDList unique(Integer dim, boolean sorted, boolean returnInverse, boolean returnCounts) {
    throw ThimbleEngine.refusal("unique");
  }

  @Override
  public NDArray diagonal() {
    throw ThimbleEngine.refusal("diagonal");
  }

  @Override
  public NDArray diagonal(int offset) {
    throw ThimbleEngine.refusal("diagonal");
  }

  @Override
  public NDArray diagonal(int offset, int axis1, int axis2) {
    throw ThimbleEngine.refusal("diagonal");
  }

  @Override
  public NDArray xlogy(NDArray other) {
    throw ThimbleEngine.refusal("xlogy");
  }

  @Override
  public NDArray percentile(Number percentile) {
    throw ThimbleEngine.refusal("percentile");
  }

  @Override
  public NDArray percentile(Number percentile, int[] axes) {
    throw ThimbleEngine.refusal("percentile");
  }

  @Override
  public NDArray median() {
    throw ThimbleEngine.refusal("median");
  }

  @Override
  public NDArray median(int[] axes) {
    throw ThimbleEngine.refusal("median");
  }

  @Override
  public NDArray toSparse(SparseFormat fmt) {
    throw ThimbleEngine.refusal("toSparse");
  }

  @Override
  public NDArray inverse() {
    throw ThimbleEngine.refusal("inverse");
  }

  @Override
  public NDArray complex() {
    throw ThimbleEngine.refusal("complex");
  }

  @Override
  public NDArray real() {
    throw ThimbleEngine.refusal("real");
  }

  @Override
  public NDArray conj() {
    throw ThimbleEngine.refusal("conj");
  }

  @Override
  public NDArray diff(int n, int dim) {
    throw ThimbleEngine.refusal("diff");
  }
}
