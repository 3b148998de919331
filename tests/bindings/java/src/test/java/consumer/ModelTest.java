package consumer;

import static consumer.Support.assertAddsOne;
import static consumer.Support.assertFails;
import static consumer.Support.path;
import static consumer.Support.session;
import static consumer.Support.vector;
import static dev.thimble.TensorType.FLOAT32;
import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import dev.thimble.Model;
import dev.thimble.ModelOptions;
import dev.thimble.Session;
import dev.thimble.SessionOptions;
import dev.thimble.Tensor;
import dev.thimble.TensorInfo;
import dev.thimble.Thimble;
import dev.thimble.ThimbleException;
import dev.thimble.ThimbleException.Code;
import java.io.File;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.logging.Logger;
import java.util.stream.Collectors;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** Opening models. */
public class ModelTest {
  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  @Test
  public void theJarHasTheLibrarysVersion() {
    assertEquals(System.getProperty("thimble.version"), Thimble.version());
  }

  @Test
  public void describesItsPorts() {
    try (Model model = Model.open(path("dequantize"))) {
      TensorInfo input = model.inputs().get(0);
      assertEquals("x: INT8[-1, 2]", input.toString());
      assertEquals(0.5, input.scale(), 0);
      assertEquals(3, input.zeroPoint());
      assertEquals(FLOAT32, model.outputs().get(0).type());
      assertEquals(0, model.inputIndex("入力"));
      assertFails(ThimbleException.class, "no output \"🧵\"", () -> model.outputIndex("🧵"));
    }
  }

  /** JNI's own strings would spell the last character as two surrogates. */
  @Test
  public void findsAModelItsWeightsAndAPlugInInFoldersThatAreNotAscii() throws IOException {
    Path awkward = folder.newFolder("模型 é 🧵").toPath();
    for (String name : new String[] {"external.onnx", "external.weights"})
      Files.copy(Paths.get("models", name), awkward.resolve(name));
    SessionOptions options = new SessionOptions().backends("Sample", "cpu").backendPath(System.getProperty("plugins"));
    try (Model model = Model.open(awkward.resolve("external.onnx")); Session session = model.newSession(options)) {
      assertArrayEquals(new float[] {11, 22}, session.run(vector(1, 2)).get("y").toFloatArray(), 0);
    }
    assertEquals(Code.IO_ERROR,
        assertFails(ThimbleException.class, "模型 é 🧵/none", () -> Model.open(awkward.resolve("none"))).code());
  }

  @Test
  public void aGpuKeepsItsProgramsInAFolderThatIsNotAscii() {
    File cache = new File(folder.getRoot(), "模型 é 🧵");
    try (Model model = Model.open(path("add_one"));
        Session session = model.newSession(new SessionOptions().backends("opencl").cacheDir(cache.getPath()))) {
      assertAddsOne(session);
    }
    assertTrue(cache.list().length > 0);
  }

  @Test
  public void refusesPathsThatCCannotHold() {
    assertFails(IllegalArgumentException.class, "NUL", () -> Model.open(path("add_one") + "\0.bak"));
    assertFails(IllegalArgumentException.class, "surrogate", () -> Model.open("\uD83E"));
  }

  @Test
  public void opensWhatRemainsOfABufferAndKeepsItAlive() throws IOException {
    byte[] bytes = Files.readAllBytes(path("add_one"));
    for (boolean isDirect : new boolean[] {false, true}) {
      ByteBuffer buffer =
          isDirect ? ByteBuffer.allocateDirect(bytes.length + 16) : ByteBuffer.allocate(bytes.length + 16);
      buffer.put(new byte[16]).put(bytes).position(16);
      Session session;
      try (Model model = Model.open(buffer)) {
        session = model.newSession();
      }
      assertEquals(16, buffer.position());
      WeakReference<ByteBuffer> lent = new WeakReference<>(buffer);
      buffer = null;
      System.gc();
      assertEquals(isDirect, lent.get() != null);
      assertAddsOne(session);
      session.close();
      System.gc();
      assertNull(lent.get());
    }
  }

  @Test
  public void mapsARegionOfAFileAndWarnsIfItMustCopyIt() throws IOException {
    List<String> warnings = new ArrayList<>();
    Logger logger = Logger.getLogger("dev.thimble");
    logger.setFilter(record -> !warnings.add(record.getMessage()));
    byte[] bytes = Files.readAllBytes(path("add_one"));
    for (int offset : new int[] {4112, 4}) {
      assertEquals(Collections.emptyList(), warnings);
      Path apk = Files.write(folder.newFile().toPath(),
          ByteBuffer.allocate(offset + bytes.length + 9).put(new byte[offset]).put(bytes).array());
      Model model;
      try (FileChannel file = FileChannel.open(apk)) {
        model = Model.open(file, offset, bytes.length);
        assertFails(IllegalArgumentException.class, "not within", () -> Model.open(file, offset, bytes.length + 10));
      }
      System.gc();
      assertAddsOne(model.newSession());
    }
    logger.setFilter(null);
    assertTrue(warnings.toString(), warnings.get(0).contains("16-byte boundary"));
  }

  @Test
  public void refusesDamagedModels() throws IOException {
    byte[] bytes = Files.readAllBytes(path("add_one"));
    assertEquals(Code.INVALID_MODEL,
        assertFails(ThimbleException.class, "cut short", () -> Model.open(ByteBuffer.wrap(bytes, 0, 40))).code());
    assertThrows(ThimbleException.class, () -> Model.open(ByteBuffer.allocateDirect(0)));
    assertFails(IllegalArgumentException.class, "no model called", () -> Model.openEmbedded("add_one"));
  }

  @Test
  public void takesOptions() {
    try (Model model = Model.open(path("types"), new ModelOptions().outputs("string_twice", "int8_twice"))) {
      assertEquals(
          "string_twice int8_twice", model.outputs().stream().map(TensorInfo::name).collect(Collectors.joining(" ")));
    }
    assertFails(
        ThimbleException.class, "signature", () -> Model.open(path("types"), new ModelOptions().signature("other")));
    try (Model model = Model.open(path("add_one"), new ModelOptions().inputs("入力"))) {
      assertAddsOne(
          model.newSession(new SessionOptions().backends("reference", "cpu").threads(2).fp16(true).tuning(1)));
      assertFails(ThimbleException.class, "\"é\"", () -> model.newSession(new SessionOptions().backends("é")));
      assertFails(ThimbleException.class, "mmx", () -> model.newSession(new SessionOptions().maxIsa("mmx")));
      Session limited = model.newSession(new SessionOptions().memoryLimit(1 << 20));
      assertEquals(Code.OUT_OF_MEMORY,
          assertThrows(ThimbleException.class, () -> limited.run(Tensor.allocate(FLOAT32, 1 << 20))).code());
    }
  }
}
