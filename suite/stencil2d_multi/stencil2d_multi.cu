#include "../common/parts.cuh"
#include "../stencil2d/stencil2d.cu"

// A part's rows, with a halo row on each side where it has a neighbour. The kernel takes a halo for
// the edge of the grid, and only copies it.
struct Band {
  Share own;
  bool has_above;
  bool has_below;
  std::size_t pitch;
  const float* input;
  float* grids[2];  // sweeps write to them in turn

  int rows() const { return has_above + own.count + has_below; }
  const float* before(int sweep) const { return sweep == 0 ? input : grids[(sweep - 1) % 2]; }
  // Row 0 is the first that the part owns.
  float* row_after(int sweep, int row) const {
    return grids[sweep % 2] + (has_above + row) * pitch;
  }
};

static Band make_band(Part& part, Share own, const float* in, int rows, std::size_t pitch) {
  Band band{own, own.first > 0, own.first + own.count < rows, pitch};
  const std::size_t cells = band.rows() * pitch;
  band.input = part.resident(in, rows * pitch, (own.first - band.has_above) * pitch, cells);
  band.grids[0] = part.scratch("even sweeps", cells);
  band.grids[1] = part.scratch("odd sweeps", cells);
  return band;
}

// A part fetches its own halos, so they land after its sweep has copied the old ones. The row that
// it reads is next written two sweeps on, by when the neighbour has waited for this part's next.
static void exchange_halos(Parts& parts, const std::vector<Band>& bands, int sweep) {
  parts.for_each([](Part& part) { part.mark(); });
  parts.for_each([&](Part& part) {
    const Band& band = bands[part.index];
    const auto fetch = [&](int halo_row, int neighbour, int its_row) {
      part.wait_for_mark_of(parts[neighbour]);
      part.copy(band.row_after(sweep, halo_row), part, bands[neighbour].row_after(sweep, its_row),
                parts[neighbour], band.pitch);
    };
    if (band.has_above) fetch(-1, part.index - 1, bands[part.index - 1].own.count - 1);
    if (band.has_below) fetch(band.own.count, part.index + 1, 0);
  });
}

// `out` gets the grid after all the sweeps: once if the work is split, and otherwise from every
// part, one copy after another. There is at least one sweep, and a row for every part.
void stencil2d_multi(float* out, const float* in, int rows, int columns, int pitch, int sweeps,
                     int gpus, bool split) {
  Parts::run(gpus, [&](Parts& parts) {
    std::vector<Band> bands;
    parts.for_each([&](Part& part) {
      bands.push_back(make_band(part, part.share_of(rows, gpus, split), in, rows, pitch));
    });
    for (int sweep = 0; sweep < sweeps; ++sweep) {
      if (sweep > 0 && split && gpus > 1) exchange_halos(parts, bands, sweep - 1);
      parts.for_each([&](Part& part) {
        const Band& band = bands[part.index];
        const dim3 grid((pitch - 1) / tile_columns + 1, (band.rows() - 1) / tile_rows + 1);
        stencil2d<<<grid, dim3(block_size_x, block_size_y), 0, part.stream>>>(
            band.grids[sweep % 2], band.before(sweep), band.rows(), columns, pitch);
      });
    }
    parts.for_each([&](Part& part) {
      const Band& band = bands[part.index];
      const std::size_t first_row = split ? band.own.first : rows * part.index;
      parts.gather(out + first_row * pitch, part, band.row_after(sweeps - 1, 0),
                   band.own.count * band.pitch);
    });
  });
}
