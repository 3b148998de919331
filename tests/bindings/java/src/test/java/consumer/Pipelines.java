package consumer;

import ai.djl.inference.Predictor;
import ai.djl.modality.Classifications;
import ai.djl.modality.cv.Image;
import ai.djl.modality.cv.ImageFactory;
import ai.djl.modality.cv.transform.CenterCrop;
import ai.djl.modality.cv.transform.Normalize;
import ai.djl.modality.cv.transform.Resize;
import ai.djl.modality.cv.transform.ToTensor;
import ai.djl.modality.cv.translator.ImageClassificationTranslator;
import ai.djl.modality.cv.translator.StyleTransferTranslator;
import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDList;
import ai.djl.ndarray.NDManager;
import ai.djl.repository.zoo.Criteria;
import ai.djl.repository.zoo.ZooModel;
import ai.djl.translate.Translator;
import java.awt.image.BufferedImage;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/** DJL's stock translators on TorchScript models, as an app has them. They name no engine. */
final class Pipelines {
  static final float[] MEAN = {0.485F, 0.456F, 0.406F};
  static final float[] DEVIATION = {0.229F, 0.224F, 0.225F};
  /** Holds the .pt files, or what `thimble tailor` made of them. */
  static final Path MODELS = Paths.get(System.getProperty("models", "src/test/resources"));

  private Pipelines() {}

  static Image picture(int width, int height, int seed) {
    BufferedImage picture = new BufferedImage(width, height, BufferedImage.TYPE_INT_RGB);
    picture.setRGB(0, 0, width, height, new Random(seed).ints(width * height).toArray(), 0, width);
    return ImageFactory.getInstance().fromImage(picture);
  }

  static Criteria<Image, Classifications> classifier() {
    Translator<Image, Classifications> translator = ImageClassificationTranslator.builder()
                                                        .addTransform(new Resize(20))
                                                        .addTransform(new CenterCrop(16, 16))
                                                        .addTransform(new ToTensor())
                                                        .addTransform(new Normalize(MEAN, DEVIATION))
                                                        .optSynset(Arrays.asList("a", "b", "c", "d", "e"))
                                                        .optApplySoftmax(true)
                                                        .build();
    return Criteria.builder()
        .setTypes(Image.class, Classifications.class)
        .optModelPath(MODELS)
        .optModelName("classifier")
        .optTranslator(translator)
        .build();
  }

  /** One picture, and then a batch. */
  static NDList classify(NDManager manager) throws Exception {
    try (ZooModel<Image, Classifications> model = classifier().loadModel();
        Predictor<Image, Classifications> predictor = model.newPredictor()) {
      List<Classifications> answers = new ArrayList<>(Arrays.asList(predictor.predict(picture(47, 31, 1))));
      answers.addAll(predictor.batchPredict(Arrays.asList(picture(9, 14, 2), picture(20, 20, 3))));
      NDList probabilities = new NDList();
      for (Classifications answer : answers)
        probabilities.add(manager.create(answer.getProbabilities().stream().mapToDouble(p -> p).toArray()));
      return probabilities;
    }
  }

  static NDArray stylize(NDManager manager) throws Exception {
    Criteria<Image, Image> criteria = Criteria.builder()
                                          .setTypes(Image.class, Image.class)
                                          .optModelPath(MODELS)
                                          .optModelName("stylist")
                                          .optTranslator(new StyleTransferTranslator())
                                          .build();
    try (ZooModel<Image, Image> model = criteria.loadModel();
        Predictor<Image, Image> predictor = model.newPredictor()) {
      return predictor.predict(picture(8, 6, 4)).toNDArray(manager);
    }
  }
}
