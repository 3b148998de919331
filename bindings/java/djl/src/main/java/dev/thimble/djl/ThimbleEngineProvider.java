package dev.thimble.djl;

import ai.djl.engine.Engine;
import ai.djl.engine.EngineProvider;

/** How DJL finds the engine. */
public final class ThimbleEngineProvider implements EngineProvider {
  @Override
  public String getEngineName() {
    return ThimbleEngine.NAME;
  }

  @Override
  public int getEngineRank() {
    return ThimbleEngine.RANK;
  }

  @Override
  public Engine getEngine() {
    return ThimbleEngine.INSTANCE;
  }
}
