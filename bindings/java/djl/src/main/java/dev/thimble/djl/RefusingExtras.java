package dev.thimble.djl;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDList;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.index.NDArrayIndexer;
import ai.djl.ndarray.internal.NDArrayEx;
import ai.djl.ndarray.types.Shape;
import ai.djl.ndarray.types.SparseFormat;
import ai.djl.nn.recurrent.RNN;
import java.util.List;

/** The layers, optimizers and augmentations that the engine lacks, each refused by name. */
abstract class RefusingExtras implements NDArrayEx {
  @Override
  public NDArray maxPool(Shape kernelShape, Shape stride, Shape padding, boolean ceilMode) {
    throw ThimbleEngine.refusal("maxPool");
  }

  @Override
  public NDArray globalMaxPool() {
    throw ThimbleEngine.refusal("globalMaxPool");
  }

  @Override
  public NDArray avgPool(Shape kernelShape, Shape stride, Shape padding, boolean ceilMode, boolean countIncludePad) {
    throw ThimbleEngine.refusal("avgPool");
  }

  @Override
  public NDArray globalAvgPool() {
    throw ThimbleEngine.refusal("globalAvgPool");
  }

  @Override
  public NDArray lpPool(float normType, Shape kernelShape, Shape stride, Shape padding, boolean ceilMode) {
    throw ThimbleEngine.refusal("lpPool");
  }

  @Override
  public NDArray globalLpPool(float normType) {
    throw ThimbleEngine.refusal("globalLpPool");
  }

  @Override
  public void adadeltaUpdate(
      NDList inputs, NDList weights, float weightDecay, float rescaleGrad, float clipGrad, float rho, float epsilon) {
    throw ThimbleEngine.refusal("adadeltaUpdate");
  }

  @Override
  public void adagradUpdate(NDList inputs, NDList weights, float learningRate, float weightDecay, float rescaleGrad,
      float clipGrad, float epsilon) {
    throw ThimbleEngine.refusal("adagradUpdate");
  }

  @Override
  public void adamUpdate(NDList inputs, NDList weights, float learningRate, float learningRateBiasCorrection,
      float weightDecay, float rescaleGrad, float clipGrad, float beta1, float beta2, float epsilon, boolean lazyUpdate,
      boolean adamw) {
    throw ThimbleEngine.refusal("adamUpdate");
  }

  @Override
  public void nagUpdate(NDList inputs, NDList weights, float learningRate, float weightDecay, float rescaleGrad,
      float clipGrad, float momentum) {
    throw ThimbleEngine.refusal("nagUpdate");
  }

  @Override
  public void rmspropUpdate(NDList inputs, NDList weights, float learningRate, float weightDecay, float rescaleGrad,
      float clipGrad, float rho, float momentum, float epsilon, boolean centered) {
    throw ThimbleEngine.refusal("rmspropUpdate");
  }

  @Override
  public void sgdUpdate(NDList inputs, NDList weights, float learningRate, float weightDecay, float rescaleGrad,
      float clipGrad, float momentum, boolean lazyUpdate) {
    throw ThimbleEngine.refusal("sgdUpdate");
  }

  @Override
  public NDList convolution(
      NDArray input, NDArray weight, NDArray bias, Shape stride, Shape padding, Shape dilation, int groups) {
    throw ThimbleEngine.refusal("convolution");
  }

  @Override
  public NDList deconvolution(NDArray input, NDArray weight, NDArray bias, Shape stride, Shape padding,
      Shape outPadding, Shape dilation, int groups) {
    throw ThimbleEngine.refusal("deconvolution");
  }

  @Override
  public NDList linear(NDArray input, NDArray weight, NDArray bias) {
    throw ThimbleEngine.refusal("linear");
  }

  @Override
  public NDList embedding(NDArray input, NDArray weight, SparseFormat sparse) {
    throw ThimbleEngine.refusal("embedding");
  }

  @Override
  public NDList prelu(NDArray input, NDArray alpha) {
    throw ThimbleEngine.refusal("prelu");
  }

  @Override
  public NDList dropout(NDArray input, float rate, boolean training) {
    throw ThimbleEngine.refusal("dropout");
  }

  @Override
  public NDList layerNorm(NDArray input, Shape normalizedShape, NDArray gamma, NDArray beta, float eps) {
    throw ThimbleEngine.refusal("layerNorm");
  }

  @Override
  public NDList batchNorm(NDArray input, NDArray runningMean, NDArray runningVar, NDArray gamma, NDArray beta, int axis,
      float momentum, float eps, boolean training) {
    throw ThimbleEngine.refusal("batchNorm");
  }

  @Override
  public NDList rnn(NDArray input, NDArray state, NDList params, boolean hasBiases, int numLayers,
      RNN.Activation activation, double dropRate, boolean training, boolean bidirectional, boolean batchFirst) {
    throw ThimbleEngine.refusal("rnn");
  }

  @Override
  public NDList gru(NDArray input, NDArray state, NDList params, boolean hasBiases, int numLayers, double dropRate,
      boolean training, boolean bidirectional, boolean batchFirst) {
    throw ThimbleEngine.refusal("gru");
  }

  @Override
  public NDList lstm(NDArray input, NDList states, NDList params, boolean hasBiases, int numLayers, double dropRate,
      boolean training, boolean bidirectional, boolean batchFirst) {
    throw ThimbleEngine.refusal("lstm");
  }

  @Override
  public NDArray interpolation(long[] size, int mode, boolean alignCorners) {
    throw ThimbleEngine.refusal("interpolation");
  }

  @Override
  public NDArray randomFlipLeftRight() {
    throw ThimbleEngine.refusal("randomFlipLeftRight");
  }

  @Override
  public NDArray randomFlipTopBottom() {
    throw ThimbleEngine.refusal("randomFlipTopBottom");
  }

  @Override
  public NDArray randomBrightness(float brightness) {
    throw ThimbleEngine.refusal("randomBrightness");
  }

  @Override
  public NDArray randomHue(float hue) {
    throw ThimbleEngine.refusal("randomHue");
  }

  @Override
  public NDArray randomColorJitter(float brightness, float contrast, float saturation, float hue) {
    throw ThimbleEngine.refusal("randomColorJitter");
  }

  @Override
  public NDArrayIndexer getIndexer(NDManager manager) {
    throw ThimbleEngine.refusal("getIndexer");
  }

  @Override
  public NDList multiBoxTarget(NDList inputs, float iouThreshold, float ignoreLabel, float negativeMiningRatio,
      float negativeMiningThreshold, int minNegativeSamples) {
    throw ThimbleEngine.refusal("multiBoxTarget");
  }

  @Override
  public NDList multiBoxPrior(
      List<Float> sizes, List<Float> ratios, List<Float> steps, List<Float> offsets, boolean clip) {
    throw ThimbleEngine.refusal("multiBoxPrior");
  }

  @Override
  public NDList multiBoxDetection(NDList inputs, boolean clip, float threshold, int backgroundId, float nmsThreshold,
      boolean forceSuppress, int nmsTopK) {
    throw ThimbleEngine.refusal("multiBoxDetection");
  }
}
