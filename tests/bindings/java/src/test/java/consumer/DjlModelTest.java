package consumer;

import static consumer.Support.assertFails;
import static consumer.Support.path;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import ai.djl.MalformedModelException;
import ai.djl.inference.Predictor;
import ai.djl.modality.Classifications;
import ai.djl.modality.cv.Image;
import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDList;
import ai.djl.ndarray.NDManager;
import ai.djl.repository.zoo.Criteria;
import ai.djl.repository.zoo.ZooModel;
import ai.djl.translate.NoopTranslator;
import ai.djl.translate.TranslateException;
import java.io.FileNotFoundException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.After;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** Loading models through DJL, and matching arrays to their inputs. */
public class DjlModelTest {
  private final NDManager manager = NDManager.newBaseManager();
  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  @After
  public void closeManager() {
    manager.close();
  }

  private static Criteria.Builder<NDList, NDList> criteria(Path file) {
    return Criteria.builder().setTypes(NDList.class, NDList.class).optModelPath(file).optEngine("Thimble");
  }

  private NDArray named(String name, float value) {
    NDArray array = manager.create(new float[] {value});
    array.setName(name);
    return array;
  }

  private static NDArray predict(ai.djl.Model model, NDArray... inputs) throws TranslateException {
    try (Predictor<NDList, NDList> predictor = model.newPredictor(new NoopTranslator())) {
      return predictor.predict(new NDList(inputs)).singletonOrThrow();
    }
  }

  @Test
  public void torchScriptTakesTheTypesThatItIsGiven() throws Exception {
    Path file =
        Files.copy(Pipelines.MODELS.resolve("difference.pt"), folder.newFolder("模型 é").toPath().resolve("é.pt"));
    try (ZooModel<NDList, NDList> model = criteria(file).build().loadModel()) {
      assertEquals(Arrays.asList("a", "b"), model.describeInput().keys());
      assertEquals(3, predict(model, named(null, 5), named(null, 2)).getFloat(0), 0);
      assertEquals(-3, predict(model, named("b", 5), named("a", 2)).getFloat(0), 0);
      assertEquals((1L << 60) - 1, predict(model, manager.create(1L << 60), manager.create(1L)).getLong());
      assertFails(TranslateException.class, "1 inputs", () -> predict(model, named(null, 5)));
    }
  }

  @Test
  public void entriesOfADictGoByTheirKeys() throws Exception {
    try (ZooModel<NDList, NDList> model =
             criteria(Pipelines.MODELS.resolve("entries.pt")).optOption("outputs", "difference").build().loadModel()) {
      NDArray output = predict(model, named("input1.b", 5), named("input1.a", 2));
      assertEquals("difference", output.getName());
      assertEquals(-3, output.getFloat(0), 0);
    }
  }

  @Test
  public void aDictComesAsFromThePyTorchEngine() throws Exception {
    try (ZooModel<NDList, NDList> model = criteria(Pipelines.MODELS.resolve("entries.pt")).build().loadModel();
        Predictor<NDList, NDList> predictor = model.newPredictor()) {
      NDList outputs = predictor.predict(new NDList(named("input1.a", 2), named("input1.b", 5)));
      assertEquals(7, outputs.get("sum").getFloat(0), 0);
      assertEquals(-3, outputs.get("difference").getFloat(0), 0);
      // The model has "sum" first, and a hash table has it last.
      assertEquals("difference", outputs.head().getName());
    }
  }

  @Test
  public void loadsFromAStream() throws Exception {
    try (ai.djl.Model model = ai.djl.Model.newInstance("any");
        InputStream stream = Files.newInputStream(path("add_one"))) {
      model.load(stream);
      assertEquals(6, predict(model, named(null, 5)).getFloat(0), 0);
      assertFails(TranslateException.class, "the type is int32", () -> predict(model, manager.create(new int[1])));
    }
  }

  @Test
  public void eachPredictorHasItsOwnState() throws Exception {
    try (ZooModel<NDList, NDList> model = criteria(path("counter")).build().loadModel();
        Predictor<NDList, NDList> predictor = model.newPredictor()) {
      predictor.predict(new NDList(manager.create(2F)));
      assertEquals(3, predict(model, manager.create(3F)).getFloat(), 0);
      assertEquals(6, predictor.predict(new NDList(manager.create(4F))).head().getFloat(), 0);
    }
  }

  @Test
  public void predictorsRunSideBySide() throws Exception {
    try (ZooModel<Image, Classifications> model = Pipelines.classifier().loadModel()) {
      Callable<List<Double>> job = () -> {
        List<Double> all = new ArrayList<>();
        try (Predictor<Image, Classifications> predictor = model.newPredictor()) {
          for (int seed = 0; seed < 50; ++seed)
            all.addAll(predictor.predict(Pipelines.picture(9 + seed, 30, seed)).getProbabilities());
        }
        return all;
      };
      List<Double> alone = job.call();
      ExecutorService threads = Executors.newFixedThreadPool(4);
      for (Future<List<Double>> answers : threads.invokeAll(Collections.nCopies(4, job)))
        assertEquals(alone, answers.get());
      threads.shutdown();
    }
  }

  @Test
  public void failuresNameTheirCause() throws Exception {
    Path text = Files.write(folder.newFile("text.pt").toPath(), Arrays.asList("no model"));
    assertFails(MalformedModelException.class, "text.pt", criteria(text).build()::loadModel);
    assertFails(FileNotFoundException.class, "other",
        criteria(folder.getRoot().toPath()).optModelName("other").build()::loadModel);
    assertFails(IllegalArgumentException.class, "threads",
        criteria(path("add_one")).optOption("threads", "many").build()::loadModel);
    ZooModel<NDList, NDList> model = criteria(path("add_one")).optOption("backends", "cpu, none").build().loadModel();
    assertFails(TranslateException.class, "\"none\"", () -> predict(model, named(null, 1)));
    model.close();
    assertThrows(IllegalStateException.class, model::newPredictor);
  }
}
