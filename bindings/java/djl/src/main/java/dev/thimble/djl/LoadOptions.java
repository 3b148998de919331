package dev.thimble.djl;

import ai.djl.util.PairList;
import dev.thimble.Model;
import dev.thimble.ModelOptions;
import dev.thimble.SessionOptions;
import dev.thimble.TensorInfo;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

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

  /** The outputs' names and places in the model, in the order that a translator gets them. */
  PairList<String, Integer> outputOrder(Model model) {
    List<TensorInfo> ports = model.outputs();
    // The PyTorch engine passes a dict through this kind of map, and translators rely on its order.
    Map<String, Integer> keyed = new ConcurrentHashMap<>();
    PairList<String, Integer> listed = new PairList<>();
    for (int index = 0; index < ports.size(); ++index) {
      TensorInfo port = ports.get(index);
      listed.add(outputs.length != 0 ? outputs[index] : port.name(), index);
      if (outputs.length == 0 && isEntryOfDict(port, index)) keyed.put(port.aliases().get(0), index);
    }
    return keyed.size() == ports.size() ? new PairList<>(keyed) : listed;
  }

  /** TensorFlow's aliases have a colon. */
  private static boolean isEntryOfDict(TensorInfo port, int index) {
    return port.name().equals("output_" + index) && port.aliases().size() == 1 && !port.aliases().get(0).contains(":");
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
