package consumer;

import static consumer.Support.assertFails;
import static consumer.Support.settledHandles;
import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import ai.djl.Device;
import ai.djl.engine.Engine;
import ai.djl.engine.EngineException;
import ai.djl.inference.Predictor;
import ai.djl.modality.Classifications;
import ai.djl.modality.cv.Image;
import ai.djl.modality.cv.util.NDImageUtils;
import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.index.NDIndex;
import ai.djl.ndarray.types.DataType;
import ai.djl.ndarray.types.Shape;
import ai.djl.repository.zoo.ZooModel;
import dev.thimble.Thimble;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.After;
import org.junit.Test;

/** What the engine does that no recording shows. It runs on the whole library and on a tailored one. */
public class DjlEngineTest {
  private final NDManager manager = NDManager.newBaseManager();

  @After
  public void closeManager() {
    manager.close();
  }

  @Test
  public void aBufferOutlastsAChangeInPlace() {
    NDArray x = manager.create(new float[] {1, 2}).add(0);
    NDArray seen = manager.create(x.toByteBuffer(true), x.getShape(), DataType.FLOAT32);
    x.muli(1);
    manager.create(new float[] {8, 9}).add(0);
    assertArrayEquals(new float[] {1, 2}, seen.toFloatArray(), 0);
  }

  @Test
  public void extremeValuesGoAsInPyTorch() {
    NDArray x = manager.create(new float[][] {{1, Float.NaN, 3}, {4, 2, 5}});
    assertArrayEquals(new long[] {1, 2}, x.argMax(1).toLongArray());
    assertArrayEquals(new long[] {1, 1}, x.argMin(-1).toLongArray());
    NDArray half = manager.create(new float[] {1000}).toType(DataType.FLOAT16, false);
    assertEquals(0.01, half.div(100_000).toType(DataType.FLOAT32, false).getFloat(0), 1e-5);
    assertEquals(6, manager.create(new float[] {1, 2, 3}).sum(new int[0]).getFloat(), 0);
    NDArray bytes = manager.create(new float[] {200}).toType(DataType.UINT8, false);
    assertArrayEquals(new int[] {200}, bytes.clip(0, 255).toUint8Array());
    assertFails(IllegalArgumentException.class, "out of the range", () -> bytes.clip(0, 256));
  }

  @Test
  public void isTheOnlyEngine() {
    // DJL's own stand-in for a remote server.
    assertArrayEquals(
        new String[] {"Thimble"}, Engine.getAllEngines().stream().filter(name -> !name.equals("RPC")).toArray());
    assertEquals("Thimble", Engine.getDefaultEngineName());
  }

  @Test
  public void predictionsLeaveNothingBehind() throws Exception {
    assertEquals(0, settledHandles());
    Image picture = Pipelines.picture(20, 20, 0);
    try (ZooModel<Image, Classifications> model = Pipelines.classifier().loadModel();
        Predictor<Image, Classifications> predictor = model.newPredictor()) {
      List<Double> first = predictor.predict(picture).getProbabilities();
      int handles = Thimble.liveHandles();
      for (int left = Integer.getInteger("predictions", 100_000); left > 0; --left)
        assertEquals(first, predictor.predict(picture).getProbabilities());
      assertEquals(handles, Thimble.liveHandles());
      assertEquals(Collections.emptyList(), model.getNDManager().getManagedArrays());
      model.newPredictor().close();
      try (Predictor<Image, Classifications> other = model.newPredictor()) {
        other.predict(picture);
      }
      assertEquals(handles, Thimble.liveHandles());
    }
    assertEquals(0, Thimble.liveHandles());
  }

  @Test
  public void anOperationLeavesOnlyItsResult() {
    NDArray x = manager.ones(new Shape(4, 4, 3), DataType.UINT8);
    for (UnaryOperator<NDArray> operation : Arrays.<UnaryOperator<NDArray>>asList(NDImageUtils::toTensor,
             a
             -> NDImageUtils.resize(a, 2),
             a
             -> a.get("1, ::2"),
             a
             -> a.add(0.5),
             a -> a.clip(0, 1), a -> a.stack(a), a -> a.normalize(), a -> a.argSort(), a -> a.tile(2), NDArray::log2)) {
      operation.apply(x).close();
      x.set(new NDIndex(0), 2);
      assertEquals(1, manager.getManagedArrays().size());
    }
  }

  @Test
  public void arraysOutliveThoseTheyCameFrom() {
    NDArray kept;
    try (NDManager inner = manager.newSubManager()) {
      NDArray x = inner.create(new float[] {1, 2});
      kept = x.reshape(2, 1);
      kept.attach(manager);
      x.addi(10);
    }
    manager.create(new float[] {8, 9});
    assertArrayEquals(new float[] {1, 2}, kept.toFloatArray(), 0);
    kept.close();
    assertThrows(IllegalStateException.class, () -> kept.add(1));
    assertThrows(IllegalStateException.class, kept::toFloatArray);
  }

  @Test
  public void doesWhatThePyTorchEngineCannot() {
    NDArray x = manager.create(new float[] {-8, 0, 1});
    assertArrayEquals(new float[] {1, 0, -8}, x.get("::-1").toFloatArray(), 0);
    assertArrayEquals(new float[] {-2, 0, 1}, x.cbrt().toFloatArray(), 1e-6F);
    assertArrayEquals(x.toFloatArray(), x.sinh().asinh().toFloatArray(), 1e-5F);
    assertEquals(0.5, manager.create(0.5F).cosh().acosh().tanh().atanh().getFloat(), 1e-5);
    assertArrayEquals(
        new String[] {"🧵", "é"}, manager.create(new String[] {"é", "🧵"}).reshape(2, 1).flip(0).toStringArray());
  }

  @Test
  public void resizesAsOnAndroidWithoutAntialiasing() {
    NDArray line = manager.create(new float[] {0, 10, 20, 50}, new Shape(1, 4, 1));
    System.setProperty("thimble.djl.antialias", "false");
    try {
      assertArrayEquals(new float[] {5, 35}, NDImageUtils.resize(line, 2, 1).toFloatArray(), 0);
    } finally {
      System.clearProperty("thimble.djl.antialias");
    }
  }

  @Test
  public void refusalsNameTheirCause() {
    NDArray x = manager.ones(new Shape(2, 3), DataType.INT32);
    assertFails(UnsupportedOperationException.class, "inverse", x::inverse);
    assertFails(UnsupportedOperationException.class, "backends", () -> manager.newSubManager(Device.gpu()));
    assertFails(IllegalArgumentException.class, "reshaped", () -> x.reshape(4, -1));
    assertFails(IllegalArgumentException.class, "in place", () -> x.divi(2));
    assertFails(IndexOutOfBoundsException.class, "no place 2", () -> x.get(2));
    assertFails(IllegalArgumentException.class, "2 remain", () -> manager.create(new float[2], new Shape(3)));
    assertFails(EngineException.class, "[2, 3]", () -> x.add(x.transpose()));
  }
}
