package dev.thimble.djl;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDList;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.Shape;
import ai.djl.nn.AbstractSymbolBlock;
import ai.djl.nn.ParameterList;
import ai.djl.training.ParameterStore;
import ai.djl.util.Pair;
import ai.djl.util.PairList;
import dev.thimble.Model;
import dev.thimble.ModelOptions;
import dev.thimble.Outputs;
import dev.thimble.Tensor;
import dev.thimble.TensorInfo;
import dev.thimble.ThimbleException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Runs a model. Each Predictor has its own session, and so its own state. */
final class ThimbleBlock extends AbstractSymbolBlock implements AutoCloseable {
  private final Function<ModelOptions, Model> source;
  private final LoadOptions options;
  private final NDManager modelManager;
  private final Model usual;
  /** By the types and ranks that they were opened for. */
  private final Map<List<String>, Model> retyped = new HashMap<>();

  ThimbleBlock(Function<ModelOptions, Model> source, LoadOptions options, NDManager modelManager) {
    this.modelManager = modelManager;
    this.source = source;
    this.options = options;
    usual = source.apply(options.model());
  }

  @Override
  public PairList<String, Shape> describeInput() {
    return describe(usual.inputs());
  }

  @Override
  public PairList<String, Shape> describeOutput() {
    PairList<String, Shape> ports = describe(usual.outputs());
    PairList<String, Shape> ordered = new PairList<>();
    for (Pair<String, Integer> place : options.outputOrder(usual))
      ordered.add(place.getKey(), ports.valueAt(place.getValue()));
    return ordered;
  }

  @Override
  public ParameterList getDirectParameters() {
    return new ParameterList();
  }

  @Override
  public synchronized void close() {
    usual.close();
    retyped.values().forEach(Model::close);
  }

  @Override
  protected NDList forwardInternal(
      ParameterStore store, NDList inputs, boolean training, PairList<String, Object> params) {
    if (training) throw ThimbleEngine.refusal("training");
    try (Operands operands = new Operands()) {
      for (NDArray input : inOrder(inputs)) operands.add(input);
      Tensor[] tensors = operands.toArray();
      Model model = modelFor(tensors);
      NDManager keeper = store.getManager() instanceof ThimbleNDManager ? store.getManager() : modelManager;
      Outputs outputs = ThimbleNDManager.of(keeper).session(model, options.session).run(tensors);
      NDManager owner = inputs.isEmpty() ? keeper : inputs.head().getManager();
      NDList arrays = new NDList(outputs.size());
      for (Pair<String, Integer> place : options.outputOrder(model)) {
        NDArray array = new ThimbleNDArray(owner, outputs.get(place.getValue()));
        array.setName(place.getKey());
        arrays.add(array);
      }
      return arrays;
    } catch (ThimbleException failure) {
      throw ThimbleEngine.failure(failure);
    }
  }

  /** By name if each of the model's inputs is named, and otherwise as they are. */
  private List<NDArray> inOrder(NDList inputs) {
    for (NDArray input : inputs) {
      if (input.getName() != null && input.getName().startsWith("module_method:")) {
        throw ThimbleEngine.refusal(input.getName() + ". Load the model with the option \"signature\"");
      }
    }
    List<NDArray> ordered = new ArrayList<>();
    for (TensorInfo port : usual.inputs()) {
      inputs.stream().filter(input -> names(input.getName(), port)).findFirst().ifPresent(ordered::add);
    }
    return ordered.size() == usual.inputs().size() && ordered.size() == inputs.size() ? ordered : inputs;
  }

  /** The PyTorch engine calls an entry of a dict ANY.KEY, where Thimble has PARAMETER/KEY. */
  private static boolean names(String name, TensorInfo port) {
    if (name == null) return false;
    return name.equals(port.name()) || (name.contains(".") && port.name().endsWith("/" + name.split("\\.", 2)[1]));
  }

  /** TorchScript does not record its inputs' types and ranks, so a wrong guess at them is mended here. */
  private Model modelFor(Tensor[] inputs) {
    List<TensorInfo> ports = usual.inputs();
    if (inputs.length != ports.size() || IntStream.range(0, inputs.length).allMatch(i -> fits(inputs[i], ports.get(i))))
      return usual;
    List<String> stated = new ArrayList<>();
    for (int index = 0; index < inputs.length; ++index) {
      stated.add(ports.get(index).name() + ":" + inputs[index].type().name().toLowerCase(Locale.ROOT) + "["
          + String.join(",", Collections.nCopies(inputs[index].shape().length, "-1")) + "]");
    }
    synchronized (this) {
      return retyped.computeIfAbsent(stated, this::reopen);
    }
  }

  private Model reopen(List<String> inputs) {
    try {
      return source.apply(options.model().inputs(inputs.toArray(new String[0])));
    } catch (ThimbleException cannotTakeThem) {
      // Its run says what it takes instead.
      return usual;
    }
  }

  private static boolean fits(Tensor input, TensorInfo port) {
    return input.type() == port.type() && (port.shape() == null || port.shape().length == input.shape().length);
  }

  private static PairList<String, Shape> describe(List<TensorInfo> ports) {
    PairList<String, Shape> described = new PairList<>();
    for (TensorInfo port : ports)
      described.add(port.name(), port.shape() == null ? new Shape(-1) : new Shape(port.shape()));
    return described;
  }
}
