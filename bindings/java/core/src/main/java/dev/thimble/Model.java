package dev.thimble;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;

/** A network in any format that the library reads, told from its content. Threads may share it. */
public final class Model implements AutoCloseable {
  final Handle handle;
  private final List<TensorInfo> inputs;
  private final List<TensorInfo> outputs;

  private Model(String path, ByteBuffer data, ModelOptions options) {
    String[] inputNames = options.inputs;
    String[] outputNames = options.outputs;
    long[] results = new long[Native.MAX_RESULTS];
    Native.check(
        Native.openModel(Utf8.name(path), data, data == null ? 0 : data.remaining(), Utf8.name(options.signature),
            Utf8.names(inputNames), inputNames.length, Utf8.names(outputNames), outputNames.length, results));
    handle = new Handle(this, "model", results[0], Native::freeModel, data);
    inputs = describe(true, (int) results[1]);
    outputs = describe(false, (int) results[2]);
  }

  /** A .thimble file is mapped: replace it by renaming, and never write into it while it is open. */
  public static Model open(String path, ModelOptions options) {
    return new Model(Objects.requireNonNull(path, "path"), null, options);
  }

  public static Model open(String path) {
    return open(path, new ModelOptions());
  }

  public static Model open(Path path, ModelOptions options) {
    return open(path.toFile().getPath(), options);
  }

  public static Model open(Path path) {
    return open(path, new ModelOptions());
  }

  /**
   * From what remains of the buffer, whose position stays. A direct one is used in place, so leave its bytes unchanged
   * until the model and its sessions are closed. Any other is copied.
   */
  public static Model open(ByteBuffer bytes, ModelOptions options) {
    if (bytes.isDirect()) return new Model(null, bytes.slice(), options);
    Memory copy = Memory.allocate(bytes.remaining());
    copy.view(bytes.remaining()).put(bytes.duplicate());
    return new Model(null, copy.buffer, options);
  }

  public static Model open(ByteBuffer bytes) {
    return open(bytes, new ModelOptions());
  }

  /** Maps a region of a file, such as an asset in an APK. The channel may be closed afterwards. */
  public static Model open(FileChannel file, long offset, long length, ModelOptions options) throws IOException {
    if (offset < 0 || length < 0 || length > file.size() - offset) {
      throw new IllegalArgumentException(length + " bytes at " + offset + " are not within a file of " + file.size());
    }
    return open(file.map(FileChannel.MapMode.READ_ONLY, offset, Memory.checkSize(length)), options);
  }

  public static Model open(FileChannel file, long offset, long length) throws IOException {
    return open(file, offset, length, new ModelOptions());
  }

  /** One that {@code thimble tailor --embed} put inside the library, by its file's name less the extension. */
  public static Model openEmbedded(String name) {
    ByteBuffer bytes = Native.embeddedModel(Utf8.name(name));
    if (bytes == null) throw new IllegalArgumentException("the library holds no model called \"" + name + "\"");
    return open(bytes);
  }

  public List<TensorInfo> inputs() {
    return inputs;
  }

  public List<TensorInfo> outputs() {
    return outputs;
  }

  /** By the tensor's name or, failing that, its name in the signature. */
  public int inputIndex(String name) {
    return find(true, name);
  }

  public int outputIndex(String name) {
    return find(false, name);
  }

  public Session newSession(SessionOptions options) {
    return new Session(this, options);
  }

  public Session newSession() {
    return newSession(new SessionOptions());
  }

  /** Its sessions go on working, and the last of them frees it. */
  @Override
  public void close() {
    handle.close();
  }

  private List<TensorInfo> describe(boolean isInput, int count) {
    TensorInfo[] ports = new TensorInfo[count];
    long model = handle.acquire();
    try {
      Arrays.setAll(ports, index -> new TensorInfo(model, isInput, index));
    } finally {
      handle.release();
    }
    return Collections.unmodifiableList(Arrays.asList(ports));
  }

  private int find(boolean isInput, String name) {
    List<TensorInfo> ports = isInput ? inputs : outputs;
    for (int index = 0; index < ports.size(); ++index) {
      if (name.equals(ports.get(index).name())) return index;
    }
    long model = handle.acquireIfAlive();
    if (model == 0) throw new IllegalStateException("the model is closed, and \"" + name + "\" is not among " + ports);
    try {
      long[] results = new long[1];
      Native.check(Native.find(model, isInput, Utf8.name(name), results));
      return (int) results[0];
    } finally {
      handle.release();
    }
  }
}
