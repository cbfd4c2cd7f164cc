# Distillation and quantization, against small networks that are trained plainly.
# The same bounds put both problems on one scale, so their hypervolumes can be compared.
name: compression
seeds: 5
budget: {initial: 8, steps: 22, batch: 1}
problems:
  - name: compressed
    use: live/compression
    data: sklearn/digits
    bounds: &bounds {error: [0, 0.2], size: [200, 400000], latency: [0.01, 2]}
  - {name: plain, use: live/compression, data: sklearn/digits, distill: false, quantize: false, bounds: *bounds}
methods: [occam]
