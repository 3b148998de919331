package dev.thimble.djl;

import ai.djl.engine.EngineException;
import dev.thimble.Model;
import dev.thimble.Outputs;
import dev.thimble.Session;
import dev.thimble.Tensor;
import dev.thimble.TensorType;
import dev.thimble.ThimbleException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Runs single operators, and keeps a session for each operator and set of types. Threads may share it. */
final class Kernels implements AutoCloseable {
  private final Map<List<Object>, Deque<Session>> idle = new HashMap<>();
  private boolean isClosed;

  Outputs run(Operator operator, Tensor[] inputs, List<TensorType> outputs) {
    List<TensorType> types = new ArrayList<>(inputs.length);
    for (Tensor input : inputs) types.add(input.type());
    List<Object> key = Arrays.asList(operator, types, outputs);
    Session session = take(key);
    if (session == null) session = open(operator, types, outputs);
    try {
      return session.run(inputs);
    } catch (ThimbleException failure) {
      throw ThimbleEngine.failure(failure);
    } finally {
      putBack(key, session);
    }
  }

  @Override
  public synchronized void close() {
    isClosed = true;
    idle.values().forEach(sessions -> sessions.forEach(Session::close));
    idle.clear();
  }

  private synchronized Session take(List<Object> key) {
    Deque<Session> sessions = idle.get(key);
    return sessions == null ? null : sessions.poll();
  }

  private synchronized void putBack(List<Object> key, Session session) {
    if (isClosed) {
      session.close();
    } else {
      idle.computeIfAbsent(key, unused -> new ArrayDeque<>()).push(session);
    }
  }

  private static Session open(Operator operator, List<TensorType> inputs, List<TensorType> outputs) {
    try (Model model = Model.open(ProgramWriter.write(operator, inputs, outputs))) {
      return model.newSession();
    } catch (ThimbleException failure) {
      if (failure.code() != ThimbleException.Code.UNSUPPORTED) throw ThimbleEngine.failure(failure);
      throw new EngineException(
          "this library lacks " + operator.name + ", which DJL's arrays need. Run `thimble tailor` again with --djl",
          failure);
    }
  }
}
