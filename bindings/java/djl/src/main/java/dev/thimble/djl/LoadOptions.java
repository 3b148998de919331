package dev.thimble.djl;

import dev.thimble.Model;
import dev.thimble.ModelOptions;
import dev.thimble.SessionOptions;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** What Criteria's optOption says to this engine. Other keys are for other engines. */
final class LoadOptions {
  /** Phones have about four fast cores. */
  private static final int MAX_DEFAULT_THREADS = 4;

  final SessionOptions session = new SessionOptions();
  private final Map<String, ?> given;
  private final String[] outputs;

  LoadOptions(Map<String, ?> options) {
    given = options == null ? Collections.emptyMap() : new HashMap<>(options);
    outputs = list("outputs");
    session.backends(list("backends"))
        .threads(Math.toIntExact(
            number("threads", Math.min(Runtime.getRuntime().availableProcessors(), MAX_DEFAULT_THREADS))))
        .maxIsa(text("maxIsa"))
        .backendPath(text("backendPath"))
        .cacheDir(text("cacheDir"))
        .fp16(Boolean.parseBoolean(text("fp16")))
        .tuning(Math.toIntExact(number("tuning", 0)))
        .memoryLimit(number("memoryLimit", 0));
  }

  ModelOptions model() {
    return new ModelOptions().signature(text("signature")).inputs(list("inputs")).outputs(outputs);
  }

  /** The name that an output was asked for by, such as its key in a dict, or else its own. */
  String outputName(Model model, int index) {
    return outputs.length != 0 ? outputs[index] : model.outputs().get(index).name();
  }

  private String text(String key) {
    return Objects.toString(given.get(key), null);
  }

  /** A comma within brackets is part of a shape. */
  private String[] list(String key) {
    return text(key) == null ? new String[0] : text(key).split("\\s*,\\s*(?![^\\[]*\\])");
  }

  private long number(String key, long otherwise) {
    try {
      return text(key) == null ? otherwise : Long.parseLong(text(key));
    } catch (NumberFormatException cause) {
      throw new IllegalArgumentException("the option " + key + " is \"" + text(key) + "\", not a whole number", cause);
    }
  }
}
