package dev.thimble.djl;

import ai.djl.BaseModel;
import ai.djl.MalformedModelException;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.DataType;
import ai.djl.util.Utils;
import dev.thimble.Model;
import dev.thimble.ModelOptions;
import dev.thimble.ThimbleException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Finds a model's file and opens it. */
final class ThimbleModel extends BaseModel {
  /** In order of preference. */
  private static final List<String> EXTENSIONS =
      Arrays.asList(".thimble", ".pt", ".ptl", ".pt2", ".onnx", ".tflite", ".pb");

  ThimbleModel(String name, NDManager manager) {
    super(name);
    this.manager = manager;
    dataType = DataType.FLOAT32;
  }

  @Override
  public void load(Path path, String prefix, Map<String, ?> options) throws IOException, MalformedModelException {
    setModelDir(path);
    Path file = modelDir;
    if (Files.isRegularFile(file)) {
      modelDir = file.getParent();
    } else {
      file = findFile(
          prefix != null ? Arrays.asList(prefix) : Arrays.asList(modelName, modelDir.toFile().getName(), "model"));
    }
    String source = file.toString();
    open(chosen -> Model.open(source, chosen), options);
  }

  @Override
  public void load(InputStream stream, Map<String, ?> options) throws IOException, MalformedModelException {
    ByteBuffer bytes = ByteBuffer.wrap(Utils.toByteArray(stream));
    ByteBuffer direct = ByteBuffer.allocateDirect(bytes.remaining()).put(bytes);
    direct.rewind();
    open(chosen -> Model.open(direct, chosen), options);
  }

  @Override
  public URL getArtifact(String name) throws IOException {
    if (modelDir == null) throw new FileNotFoundException("a model from a stream has no folder to hold " + name);
    return super.getArtifact(name);
  }

  private void open(Function<ModelOptions, Model> source, Map<String, ?> options)
      throws IOException, MalformedModelException {
    if (block != null) throw ThimbleEngine.refusal("loading parameters into a block");
    try {
      ThimbleBlock opened = new ThimbleBlock(source, new LoadOptions(options), manager);
      manager.attachInternal(NDManager.nextUid(), opened);
      block = opened;
      wasLoaded = true;
    } catch (ThimbleException failure) {
      if (failure.code() == ThimbleException.Code.IO_ERROR) throw new IOException(failure.getMessage(), failure);
      throw new MalformedModelException(failure.getMessage(), failure);
    }
  }

  private Path findFile(List<String> names) throws FileNotFoundException {
    for (String name : names) {
      if (Files.isRegularFile(modelDir.resolve(name))) return modelDir.resolve(name);
      for (String extension : EXTENSIONS) {
        if (Files.isRegularFile(modelDir.resolve(name + extension))) return modelDir.resolve(name + extension);
      }
    }
    if (Files.isRegularFile(modelDir.resolve("saved_model.pb"))) return modelDir;
    throw new FileNotFoundException(modelDir + " has no model named any of " + names + ", with any of " + EXTENSIONS);
  }
}
