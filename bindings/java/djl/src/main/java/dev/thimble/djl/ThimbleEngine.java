package dev.thimble.djl;

import ai.djl.Device;
import ai.djl.engine.Engine;
import ai.djl.engine.EngineException;
import ai.djl.ndarray.NDManager;
import dev.thimble.Thimble;
import dev.thimble.ThimbleException;

/** An engine for inference, with its own array operations. */
public final class ThimbleEngine extends Engine {
  public static final String NAME = "Thimble";
  /** After the engines that can train, and before those that have no array operations. */
  static final int RANK = 5;
  static final ThimbleEngine INSTANCE = new ThimbleEngine();

  private ThimbleEngine() {}

  @Override
  public String getEngineName() {
    return NAME;
  }

  @Override
  public int getRank() {
    return RANK;
  }

  @Override
  public String getVersion() {
    return Thimble.version();
  }

  @Override
  public boolean hasCapability(String capability) {
    return false;
  }

  @Override
  public Engine getAlternativeEngine() {
    return null;
  }

  @Override
  public ai.djl.Model newModel(String name, Device device) {
    return new ThimbleModel(name, newBaseManager(device));
  }

  @Override
  public NDManager newBaseManager() {
    return newBaseManager(null);
  }

  @Override
  public NDManager newBaseManager(Device device) {
    return ThimbleNDManager.Root.INSTANCE.newSubManager(device);
  }

  static UnsupportedOperationException refusal(String what) {
    return new UnsupportedOperationException("the Thimble engine does not support " + what);
  }

  static EngineException failure(ThimbleException cause) {
    return new EngineException(cause.getMessage(), cause);
  }
}
