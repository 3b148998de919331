package dev.thimble;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;

/** The buffers and state for running one model. Calls from several threads take turns, so give each its own. */
public final class Session implements AutoCloseable {
  private static final long CANCEL_AGAIN_NANOS = 200_000;

  private final Model model;
  private final Handle handle;
  private final long[] results = new long[Native.MAX_RESULTS];
  /** The memory of a run's inputs and then its outputs, kept alive here even if their tensors are closed. */
  private final Memory[] lent;
  /** Whether a shape depends on data, so that outputs cannot be made before a run. */
  private boolean isDynamic;

  Session(Model model, SessionOptions options) {
    this.model = model;
    lent = new Memory[model.inputs().size() + model.outputs().size()];
    Handle shared = model.handle;
    long pointer = shared.acquire();
    try {
      Native.check(Native.createSession(pointer, Utf8.name(options.backends), options.threads,
          Utf8.name(options.maxIsa), Utf8.name(options.backendPath), Utf8.name(options.cacheDir), options.fp16,
          options.tuning, options.memoryLimit, results));
    } catch (RuntimeException | Error failure) {
      shared.release();
      throw failure;
    }
    handle = new Handle(this, "session", results[0], session -> {
      Native.freeSession(session);
      shared.release();
    }, null);
  }

  public Model model() {
    return model;
  }

  /** Takes the inputs in the model's order. They are read in place, and a new shape resizes the input. */
  public Outputs run(Tensor... inputs) {
    Tensor[] tensors = new Tensor[model.outputs().size()];
    execute(inputs, tensors);
    return new Outputs(model, tensors);
  }

  /** Takes the inputs by name. */
  public Outputs run(Map<String, Tensor> inputs) {
    Tensor[] ordered = new Tensor[model.inputs().size()];
    inputs.forEach((name, tensor) -> {
      int index = model.inputIndex(name);
      if (ordered[index] != null) throw new IllegalArgumentException("input \"" + name + "\" is named twice");
      ordered[index] = tensor;
    });
    return run(ordered);
  }

  /** Writes to the caller's tensors, which must have the outputs' types and shapes. None can be of strings. */
  public void runInto(Tensor[] inputs, Tensor... outputs) {
    requireCount("outputs", model.outputs().size(), outputs.length);
    Tensor[] targets = outputs.clone();
    for (int index = 0; index < targets.length; ++index) {
      TensorInfo info = model.outputs().get(index);
      Tensor target = Objects.requireNonNull(targets[index], "an output is null");
      if (target.type() != info.type()) throw mismatch(info, info.type(), target.type());
      if (target.buffer().isReadOnly()) throw mismatch(info, "written", "read-only");
    }
    execute(inputs, targets);
  }

  /** Returns variables and recurrent state to their first values. */
  public synchronized void reset() {
    long session = handle.acquire();
    try {
      Native.check(Native.reset(session));
    } finally {
      handle.release();
    }
  }

  /** May be called from any thread. A run that is under way soon fails with CANCELLED; later runs are unaffected. */
  public void cancel() {
    cancelIfAlive();
  }

  /** Cancels a run that is under way, and waits for it to end. */
  @Override
  public void close() {
    handle.close();
    // A run may start just after a cancel. One on this thread, whose log handler is closing it, frees it as it ends.
    while (cancelIfAlive() && !Thread.holdsLock(this)) LockSupport.parkNanos(CANCEL_AGAIN_NANOS);
  }

  private boolean cancelIfAlive() {
    long session = handle.acquireIfAlive();
    if (session == 0) return false;
    Native.cancel(session);
    handle.release();
    return true;
  }

  /** Fills the outputs that are null with new tensors. */
  private synchronized void execute(Tensor[] inputs, Tensor[] outputs) {
    long session = handle.acquire();
    try {
      setInputs(session, inputs);
      isDynamic = isDynamic || !bindOutputs(session, inputs.length, outputs);
      Native.check(Native.run(session));
      for (int index = 0; index < outputs.length; ++index) {
        if (lent[inputs.length + index] == null) outputs[index] = copyOutput(session, index, outputs[index]);
      }
    } finally {
      Arrays.fill(lent, null);
      handle.release();
    }
  }

  private void setInputs(long session, Tensor[] inputs) {
    requireCount("inputs", model.inputs().size(), inputs.length);
    for (int index = 0; index < inputs.length; ++index) {
      Tensor input = inputs[index];
      if (input == null)
        throw new IllegalArgumentException("input \"" + model.inputs().get(index).name() + "\" is missing");
      lent[index] = input.memory();
      Native.check(Native.setInput(
          session, index, input.type().ordinal(), input.shape, input.shape.length, lent[index].address, input.bytes));
    }
  }

  /** Has the run write straight to the tensors, unless some shape is not known before it. */
  private boolean bindOutputs(long session, int firstLent, Tensor[] outputs) {
    Native.check(Native.plan(session));
    long[][] shapes = new long[outputs.length][];
    for (int index = 0; index < outputs.length; ++index) {
      long status = Native.output(session, index, results);
      if (status != 0) {
        Native.freeStatus(status);
        unbindOutputs(session);
        return false;
      }
      shapes[index] = resultShape();
    }
    for (int index = 0; index < outputs.length; ++index) {
      if (model.outputs().get(index).type() == TensorType.STRING) continue;
      outputs[index] = target(index, shapes[index], outputs[index]);
      Memory memory = outputs[index].memory();
      lent[firstLent + index] = memory;
      Native.check(Native.bindOutput(session, index, memory.address, outputs[index].bytes));
    }
    return true;
  }

  private void unbindOutputs(long session) {
    for (int index = 0; index < model.outputs().size(); ++index) Native.check(Native.bindOutput(session, index, 0, 0));
  }

  private Tensor copyOutput(long session, int index, Tensor given) {
    Native.check(Native.output(session, index, results));
    long[] shape = resultShape();
    TensorType type = model.outputs().get(index).type();
    int bytes = Tensor.countBytes(type, shape);
    ByteBuffer data = bytes == 0 ? ByteBuffer.allocate(0) : Native.view(results[0], bytes);
    if (type == TensorType.STRING) return Tensor.of(StringTable.read(data, Tensor.countElements(shape)), shape);
    Tensor target = target(index, shape, given);
    target.buffer().put(data);
    return target;
  }

  private Tensor target(int index, long[] shape, Tensor given) {
    TensorInfo info = model.outputs().get(index);
    if (given == null) return Tensor.unfilled(info.type(), shape);
    if (!Arrays.equals(shape, given.shape)) throw mismatch(info, Arrays.toString(shape), Arrays.toString(given.shape));
    return given;
  }

  private long[] resultShape() {
    return Arrays.copyOfRange(results, 2, 2 + (int) results[1]);
  }

  private static void requireCount(String kind, int wanted, int given) {
    if (given != wanted)
      throw new IllegalArgumentException(given + " " + kind + " are given, but the model has " + wanted);
  }

  private static IllegalArgumentException mismatch(TensorInfo output, Object wanted, Object given) {
    return new IllegalArgumentException(
        "output \"" + output.name() + "\" is " + wanted + ", but its tensor is " + given);
  }
}
