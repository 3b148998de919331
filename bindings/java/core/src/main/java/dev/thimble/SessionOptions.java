package dev.thimble;

/** How a session runs its model. */
public final class SessionOptions {
  String backends;
  int threads;
  String maxIsa;
  String backendPath;
  String cacheDir;
  boolean fp16;
  int tuning;
  long memoryLimit;

  /** In order of preference; by default "cpu". */
  public SessionOptions backends(String... names) {
    backends = names.length == 0 ? null : String.join(",", names);
    return this;
  }

  /** By default one. */
  public SessionOptions threads(int count) {
    threads = count;
    return this;
  }

  /** The highest instruction set to use, such as "avx2". */
  public SessionOptions maxIsa(String name) {
    maxIsa = name;
    return this;
  }

  /** The one folder to look for plug-ins in. */
  public SessionOptions backendPath(String folder) {
    backendPath = folder;
    return this;
  }

  /** Where a GPU backend keeps compiled programs and tuning. */
  public SessionOptions cacheDir(String folder) {
    cacheDir = folder;
    return this;
  }

  /** Lets backends compute in 16-bit floats, which is faster and less precise. */
  public SessionOptions fp16(boolean isAllowed) {
    fp16 = isAllowed;
    return this;
  }

  /** 1 to 3 has a GPU backend time work-group sizes, with rising effort; 0 only reads them. */
  public SessionOptions tuning(int level) {
    tuning = level;
    return this;
  }

  /** The most bytes that the session may hold, apart from Java's tensors; 0 for no limit. */
  public SessionOptions memoryLimit(long bytes) {
    if (bytes < 0) throw new IllegalArgumentException("the memory limit is " + bytes + ", which is negative");
    memoryLimit = bytes;
    return this;
  }
}
