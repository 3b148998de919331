package dev.thimble.sample;

import static dev.thimble.sample.DigitReader.SIDE;

import android.app.Activity;
import android.content.res.AssetFileDescriptor;
import android.graphics.Bitmap;
import android.graphics.Canvas;
import android.graphics.Color;
import android.graphics.Paint;
import android.os.Bundle;
import android.widget.Button;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;

/** Draws each digit in turn and shows what the model reads. A larger model would run off the main thread. */
public final class MainActivity extends Activity {
  private DigitReader reader;
  private int digit;

  @Override
  protected void onCreate(Bundle state) {
    super.onCreate(state);
    try {
      reader = openReader();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
    Button button = new Button(this);
    button.setOnClickListener(view -> button.setText(readNext()));
    button.setText(readNext());
    setContentView(button);
  }

  @Override
  protected void onDestroy() {
    reader.close();
    super.onDestroy();
  }

  private DigitReader openReader() throws IOException {
    AssetFileDescriptor asset = getAssets().openFd("digits.thimble");
    try (FileInputStream apk = new FileInputStream(asset.getFileDescriptor())) {
      return new DigitReader(apk.getChannel(), asset.getStartOffset(), asset.getLength());
    } finally {
      asset.close();
    }
  }

  private String readNext() {
    digit = (digit + 1) % 10;
    Bitmap picture = Bitmap.createBitmap(SIDE, SIDE, Bitmap.Config.ARGB_8888);
    picture.eraseColor(Color.WHITE);
    Paint ink = new Paint(Paint.ANTI_ALIAS_FLAG);
    ink.setTextSize(SIDE);
    ink.setTextAlign(Paint.Align.CENTER);
    new Canvas(picture).drawText(String.valueOf(digit), SIDE / 2F, SIDE * 0.85F, ink);
    int[] pixels = new int[SIDE * SIDE];
    picture.getPixels(pixels, 0, SIDE, 0, 0, SIDE, SIDE);
    return "Drew " + digit + ", read " + reader.read(pixels);
  }
}
