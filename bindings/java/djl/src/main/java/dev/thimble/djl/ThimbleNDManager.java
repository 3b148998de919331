package dev.thimble.djl;

import ai.djl.Device;
import ai.djl.engine.Engine;
import ai.djl.ndarray.BaseNDManager;
import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.DataType;
import ai.djl.ndarray.types.Shape;
import ai.djl.util.RandomUtils;
import dev.thimble.Model;
import dev.thimble.Session;
import dev.thimble.SessionOptions;
import dev.thimble.Tensor;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/** Makes arrays, and owns the sessions that run on its behalf. */
class ThimbleNDManager extends BaseNDManager {
  final Kernels kernels;
  private final Map<Model, Session> sessions = new HashMap<>();

  private ThimbleNDManager(NDManager parent, Device device, Kernels kernels) {
    super(parent, device);
    this.kernels = kernels;
  }

  /** The one that works for a manager, which may be another engine's. */
  static ThimbleNDManager of(NDManager manager) {
    return manager instanceof ThimbleNDManager ? (ThimbleNDManager) manager : Root.INSTANCE;
  }

  /** It is closed with this manager. */
  synchronized Session session(Model model, SessionOptions options) {
    if (!isOpen()) throw new IllegalStateException("the predictor or its model is closed");
    return sessions.computeIfAbsent(model, key -> {
      Session session = model.newSession(options);
      attachUncappedInternal(NDManager.nextUid(), session);
      return session;
    });
  }

  @Override
  public Engine getEngine() {
    return ThimbleEngine.INSTANCE;
  }

  @Override
  public NDManager newSubManager(Device chosen) {
    return adopt(chosen, kernels);
  }

  @Override
  public ByteBuffer allocateDirect(int capacity) {
    return ByteBuffer.allocateDirect(capacity).order(ByteOrder.nativeOrder());
  }

  @Override
  public NDArray from(NDArray array) {
    if (array == null || array instanceof ThimbleNDArray) return array;
    NDArray copy = new ThimbleNDArray(this, Tensors.copyOf(array));
    copy.setName(array.getName());
    return copy;
  }

  @Override
  public NDArray create(Buffer data, Shape shape, DataType type) {
    return new ThimbleNDArray(this, Tensors.of(data, shape, type));
  }

  @Override
  public NDArray create(String[] data, Charset charset, Shape shape) {
    byte[][] strings = Arrays.stream(data).map(text -> text.getBytes(charset)).toArray(byte[][] ::new);
    return new ThimbleNDArray(this, Tensor.of(strings, shape.getShape()));
  }

  @Override
  public NDArray zeros(Shape shape, DataType type) {
    return new ThimbleNDArray(this, Tensor.allocate(DataTypes.toThimble(type), shape.getShape()));
  }

  @Override
  public NDArray ones(Shape shape, DataType type) {
    return full(shape, 1, type);
  }

  @Override
  public NDArray full(Shape shape, float value, DataType type) {
    return StoredArray.scoped(() -> create(value).toType(type, false).broadcast(shape));
  }

  @Override
  public NDArray arange(float start, float stop, float step, DataType type) {
    if (step == 0) throw new IllegalArgumentException("the step of arange is 0");
    long count = (long) Math.max(0, Math.ceil(((double) stop - start) / step));
    return generate(new Shape(count), type, index -> start + index * (double) step);
  }

  @Override
  public NDArray linspace(float start, float stop, int count, boolean endpoint) {
    double step = ((double) stop - start) / Math.max(1, endpoint ? count - 1 : count);
    return generate(new Shape(count), DataType.FLOAT32, index -> start + index * step);
  }

  @Override
  public NDArray eye(int rows, int columns, int diagonal, DataType type) {
    return generate(new Shape(rows, columns), type, index -> index % columns - index / columns == diagonal ? 1 : 0);
  }

  @Override
  public NDArray randomUniform(float low, float high, Shape shape, DataType type) {
    return generate(shape, type, index -> RandomUtils.nextFloat(low, high));
  }

  @Override
  public NDArray randomNormal(float mean, float deviation, Shape shape, DataType type) {
    return generate(shape, type, index -> mean + deviation * RandomUtils.nextGaussian());
  }

  final NDManager adopt(Device chosen, Kernels shared) {
    if (chosen != null && !Device.Type.CPU.equals(chosen.getDeviceType())) {
      throw ThimbleEngine.refusal("the device " + chosen + ". To run on a GPU, set the option \"backends\"");
    }
    NDManager child = new ThimbleNDManager(this, chosen, shared);
    attachUncappedInternal(((ThimbleNDManager) child).uid, child);
    return child;
  }

  private NDArray generate(Shape shape, DataType type, IntToDoubleFunction element) {
    double[] values = IntStream.range(0, Math.toIntExact(shape.size())).mapToDouble(element).toArray();
    return StoredArray.scoped(() -> create(values, shape).toType(type, false));
  }

  /** The parent of base managers, and the manager of detached arrays. It holds on to neither. */
  static final class Root extends ThimbleNDManager implements SystemNDManager {
    static final Root INSTANCE = new Root();

    private Root() {
      super(null, null, new Kernels());
    }

    /** A base manager has its own kernels, so closing it frees all that was made for it. */
    @Override
    public NDManager newSubManager(Device chosen) {
      Kernels own = new Kernels();
      NDManager base = adopt(chosen, own);
      base.attachInternal(NDManager.nextUid(), own);
      return base;
    }

    @Override
    public void attachUncappedInternal(String id, AutoCloseable resource) {}
  }
}
