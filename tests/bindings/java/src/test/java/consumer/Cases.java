package consumer;

import ai.djl.modality.cv.Image;
import ai.djl.modality.cv.transform.CenterCrop;
import ai.djl.modality.cv.transform.CenterFit;
import ai.djl.modality.cv.transform.Pad;
import ai.djl.modality.cv.util.NDImageUtils;
import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDArrays;
import ai.djl.ndarray.NDList;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.NDResource;
import ai.djl.ndarray.index.NDIndex;
import ai.djl.ndarray.types.DataType;
import ai.djl.ndarray.types.Shape;
import ai.djl.nn.Activation;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Map;

/** Computations that are compared with DJL's PyTorch engine, by name. Each gets new arrays. */
final class Cases {
  interface Case {
    NDResource compute(Cases given) throws Exception;
  }

  static final Map<String, Case> ALL = new LinkedHashMap<>();

  final NDManager manager;
  final NDArray x;
  final NDArray row;
  final NDArray unit;
  final NDArray ints;
  final NDArray bytes;
  final NDArray cube;
  final NDArray picture;

  Cases(NDManager manager) {
    this.manager = manager;
    x = manager.create(new float[][] {{-1.5F, 2.5F, 0.25F}, {4, -3, 1.75F}});
    row = manager.create(new float[] {2, -4, 0.25F});
    unit = manager.create(new float[] {0.1F, 0.5F, 0.9F});
    ints = manager.create(new int[][] {{7, -2, 0}, {3, 3, -8}});
    bytes = manager.create(ByteBuffer.wrap(new byte[] {0, 100, -56}), new Shape(3), DataType.UINT8);
    cube = manager.arange(24F).reshape(2, 3, 4);
    picture = Pipelines.picture(11, 7, 0).toNDArray(manager);
  }

  private NDArray longs(long... values) {
    return manager.create(values);
  }

  private NDArray resized(int width, int height, Image.Interpolation interpolation) {
    return NDImageUtils.resize(picture.toType(DataType.FLOAT32, false), width, height, interpolation);
  }

  private static NDArray set(NDArray array, NDIndex index, NDArray value) {
    array.set(index, value);
    return array;
  }

  private static NDArray set(NDArray array, NDIndex index, Number value) {
    array.set(index, value);
    return array;
  }

  private static void add(String name, Case computation) {
    ALL.put(name, computation);
  }

  private static NDList list(NDArray... arrays) {
    return new NDList(arrays);
  }

  static {
    add("arithmetic",
        c -> list(c.x.add(c.row), c.x.sub(c.row), c.x.mul(c.row), c.x.div(c.row), c.x.mod(c.row), c.unit.pow(c.row)));
    add("numbers", c -> list(c.x.add(1), c.x.sub(0.5), c.x.mul(2L), c.x.div(3F), c.x.mod(2), c.x.pow(2)));
    add("reversed", c -> list(NDArrays.sub(1, c.x), NDArrays.div(1, c.x), NDArrays.mod(5, c.x), NDArrays.pow(2, c.x)));
    add("in place", c -> list(c.x.addi(c.row).subi(1).muli(2).divi(c.row).modi(5).powi(2).negi(), c.x, c.row.signi()));
    add("integers",
        c -> list(c.ints.add(1L), c.ints.div(2), c.ints.mod(3), c.ints.mul(0.5F), c.ints.mul(0.5), c.ints.pow(2)));
    add("promotion",
        c -> list(c.bytes.add(100), c.bytes.div(255), c.bytes.add(c.ints), c.ints.add(c.x), c.ints.gt(0).add(1)));
    add("extremes",
        c -> list(c.x.maximum(c.row), c.x.minimum(0), c.x.clip(-1, 2), c.ints.clip(0, 5), c.x.atan2(c.row)));
    add("comparisons",
        c -> list(c.x.eq(c.row), c.x.neq(4), c.x.gt(c.row), c.x.gte(0.25), c.ints.lt(0.5), c.bytes.lte(100)));
    add("logic",
        c
        -> list(c.x.gt(0).logicalAnd(c.ints.gt(0)), c.x.gt(0).logicalOr(c.ints.gt(0)),
            c.x.gt(0).logicalXor(c.ints.gt(0)), c.ints.logicalNot()));
    add("truth",
        c -> list(c.x.all(), c.ints.all(), c.ints.any(), c.ints.none(), c.ints.countNonzero(), c.ints.nonzero()));
    add("signs", c -> list(c.x.abs(), c.x.neg(), c.x.sign(), c.x.square(), c.ints.abs(), c.ints.neg()));
    add("rounding", c -> list(c.x.floor(), c.x.ceil(), c.x.round(), c.x.trunc(), c.ints.floor()));
    add("powers",
        c
        -> list(
            c.unit.sqrt(), c.unit.cbrt(), c.unit.exp(), c.unit.log(), c.unit.log2(), c.unit.log10(), c.bytes.sqrt()));
    add("angles",
        c
        -> list(c.unit.sin(), c.unit.cos(), c.unit.tan(), c.unit.asin(), c.unit.acos(), c.unit.atan(),
            c.unit.toDegrees(), c.unit.toRadians()));
    add("hyperbolas", c -> list(c.unit.sinh(), c.unit.cosh(), c.unit.tanh()));
    add("special",
        c -> list(c.unit.erf(), c.unit.erfinv(), c.unit.gammaln(), c.x.log().isNaN(), c.x.div(c.ints).isInfinite()));
    add("activations",
        c
        -> list(Activation.relu(c.x), Activation.sigmoid(c.x), Activation.softPlus(c.x), Activation.softSign(c.x),
            Activation.leakyRelu(c.x, 0.1F), Activation.elu(c.x, 0.5F), Activation.selu(c.x), Activation.gelu(c.x),
            Activation.swish(c.x, 1)));
    add("casts",
        c
        -> list(c.x.toType(DataType.INT32, false), c.bytes.toType(DataType.FLOAT64, false),
            c.ints.toType(DataType.BOOLEAN, false), c.x.toType(DataType.FLOAT16, false)));

    add("totals", c -> list(c.x.sum(), c.x.prod(), c.x.mean(), c.x.max(), c.x.min(), c.bytes.sum(), c.x.norm()));
    add("reductions",
        c
        -> list(c.cube.sum(new int[] {0, -1}), c.cube.mean(new int[] {1}, true), c.x.max(new int[] {1}),
            c.x.min(new int[] {0}, true), c.x.prod(new int[] {1})));
    add("norms",
        c -> list(c.x.norm(new int[] {1}), c.x.norm(1, new int[] {0}, true), c.x.normalize(2, 1), c.x.normalize(1, 0)));
    add("scans", c -> list(c.row.cumSum(), c.x.cumSum(1), c.ints.cumSum(0), c.x.cumProd(1)));
    add("softmax", c -> list(c.x.softmax(0), c.x.softmax(-1), c.x.logSoftmax(1)));
    add("places of extremes", c -> list(c.x.argMax(), c.x.argMax(1), c.x.argMin(), c.x.argMin(0), c.ints.argMax(1)));
    add("sorting", c -> list(c.x.sort(), c.x.sort(0), c.x.argSort(), c.ints.argSort(1, false)));
    add("top", c -> c.x.topK(2, 1).addAll(c.x.topK(1, 0, false, true)));
    add("one hot", c -> list(c.longs(2, 0).oneHot(3), c.longs(1).oneHot(2, DataType.INT32)));
    add("products",
        c
        -> list(c.x.matMul(c.cube), c.x.matMul(c.row), c.row.matMul(c.cube), c.row.dot(c.unit),
            c.cube.batchMatMul(c.cube.transpose(0, 2, 1))));

    add("shapes",
        c
        -> list(c.x.reshape(-1, 2), c.x.flatten(), c.cube.flatten(1, 2), c.x.expandDims(-1),
            c.x.expandDims(0).squeeze(), c.x.squeeze(0)));
    add("transposes",
        c -> list(c.x.transpose(), c.cube.transpose(2, 0, 1), c.cube.swapAxes(0, -1), c.row.broadcast(2, 3)));
    add("flips",
        c
        -> list(c.x.flip(1), c.x.flip(0, 1), c.x.rotate90(1, new int[] {0, 1}), c.x.rotate90(2, new int[] {0, 1}),
            c.x.rotate90(3, new int[] {0, 1})));
    add("splits",
        c -> c.cube.split(2, 2).addAll(c.x.split(new long[] {1}, 1)).addAll(c.x.split(new long[] {0, 2, 3}, 1)));
    add("joins",
        c
        -> list(c.x.concat(c.x, 1), c.x.concat(c.ints), c.x.stack(c.x, -1), NDArrays.stack(list(c.row)),
            NDArrays.where(c.x.gt(0), c.x, c.x.neg())));
    add("copies",
        c
        -> list(c.x.tile(2), c.x.tile(new long[] {1, 2}), c.x.repeat(1, 2), c.x.repeat(new long[] {2, 1}),
            c.row.repeat(2), c.row.repeat(new Shape(6))));
    add("padding", c -> list(c.x.pad(new Shape(1, 0), 9), c.ints.pad(new Shape(0, 1, 2, 0), -1)));
    add("slices",
        c
        -> list(c.cube.get(1), c.cube.get(-1, 0, 2), c.cube.get(":, 1:, ::2"), c.cube.get("..., -1"),
            c.cube.get("0, ..., 1:-1"), c.cube.get("-9:9, null, 0"), c.x.get("1:1")));
    add("picks",
        c
        -> list(c.x.get(c.x.gt(0)), c.x.booleanMask(c.row.gt(0), 1), c.cube.get(":, {}", c.longs(2, 0)),
            c.cube.get("1, :, {}", c.longs(3, 0)), c.x.take(c.longs(5, 0)), c.x.gather(c.longs(2, 0).reshape(2, 1), 1),
            c.x.get("{}, 1:", c.longs(1, 0).gt(0))));
    add("writes",
        c
        -> list(set(c.x, new NDIndex(1), c.row), set(c.cube, new NDIndex("..., ::3"), -1),
            set(c.ints, new NDIndex("{}", c.ints.lt(0)), 5)));
    add("creation",
        c
        -> list(c.manager.zeros(new Shape(2), DataType.INT64), c.manager.ones(new Shape(1, 2)),
            c.manager.full(new Shape(2), 7), c.manager.arange(5, 0, -2), c.manager.linspace(0, 1, 5),
            c.manager.eye(2, 3, 0), c.x.zerosLike(), c.x.duplicate()));

    for (Image.Interpolation mode : Image.Interpolation.values()) {
      add("resize " + mode, c -> list(c.resized(3, 2, mode), c.resized(13, 3, mode), c.resized(2, 9, mode)));
    }
    add("resize bytes", c -> NDImageUtils.resize(c.picture, 4, 3));
    add("crops",
        c
        -> list(new CenterCrop(4, 2).transform(c.picture), new CenterFit(13, 2).transform(c.picture),
            new Pad(5).transform(c.picture.get(":2, :4"))));
    add("to tensor",
        c
        -> NDImageUtils.normalize(NDImageUtils.toTensor(c.picture.get(":2, :2")), Pipelines.MEAN, Pipelines.DEVIATION));
    add("classification", c -> Pipelines.classify(c.manager));
    add("style transfer", c -> Pipelines.stylize(c.manager));
  }
}
