# How each shipped model was made. docs/model-card.md credits the data, and says what DATA and FONTS hold.
# After a rebuild, `python -m scripts.models.provenance` writes the new SHA-256 sums.

- command: python -m scripts.models.rebuild DATA/train --only haar pruning --seed 0
  recipe: >-
    Two boosted cascades of Haar-like features, on what the run scan proposes in varied views of the pictures.
    They were boosted on the proposals of commit 2118972, and pruned on today's.
  data: the fit split of frames and empty
  sha256:
    plate_haar.npz: 096dff1f4c6ae9e129d43964a830b8a0199a246238f30dee2ab781c1b56e7a2e

- command: python -m scripts.models.rebuild DATA/train --only wang-lee --fonts FONTS --seed 0
  recipe: Haar rejecters and SVMs for characters, cut from real and rendered plates as the engine cuts them.
  data: the fit split of crops, frames and empty; plates from the renderer of commit 2118972
  sha256:
    wang_lee_haar.npz: 1d78c20b8da9d8ce8adbf3f8cf059e99be865a26eb16e9df2345fccd19841150
    wang_lee_svm.npz: 10fda653cc2ec2cdbdb4861a4fc6f1e1dd191c5b43146efe7d45156283b047d7
    wang_lee_weights.npz: 4948a9c9ee4f004b231c8d4e613c0ed0ab9e7f0e3050fc34747063f3d4c49deb

- command: python -m scripts.models.rebuild DATA/train --only negri --fonts FONTS --seed 0
  recipe: SVMs and shape contexts for characters, cut from real and rendered plates as the engine cuts them.
  data: the fit split of frames and crops; plates from the renderer of commit 2118972
  sha256:
    negri_digits_quadratic.npz: 592f4a4b365ddf366fe565c04437ec30ed8246e88073f79d7e6c4703df6e10e0
    negri_digits_rbf.npz: d9c0ec36b495a4a50a272425f7be649a595e9a7fb4c9e29f2f7d43337a4a59a3
    negri_digits_shapes.npz: 854372c4412a2f6ffa4435fd697822e17950cf056dea1a0430db3d1fd606bad5
    negri_kinds_rbf.npz: 1a9c6e19aac94c9292f03f67729636bb320ce2c990eccd887c27dc5a6fbf25da
    negri_letters_quadratic.npz: 408b7672517b124a6b418988c0e1d3644c8386bdd1111bf1bf80a6adab41132c
    negri_letters_rbf.npz: c642fb45fff75f653c4956637115030e4a532b47ef76a353d91ef6a526af8cde
    negri_letters_shapes.npz: 91e92d79cdea248c24acc8240e27c477553e79bcef2cd135c71ddb4d73a5e461
    negri_pattern.npz: 756d4e77a6f84f8ddb6829712df14d45c41a2e65da56e3b58c31fc0cedb2fa64

- command: python -m scripts.models.rebuild DATA/train --only locator readers --fonts FONTS --seed 0
  recipe: >-
    At commit 2118972, from nothing: 115,000 steps for the reader, 150,000 for the locator and 30,000 for the coarse
    detector. Then onward, in several runs while the renderer changed: 46,200 steps for the reader, 51,900 for the
    locator and 29,500 for the coarse detector. After each run, the first two were moved 20 to 35% of the way back
    towards its start, which reads ordinary plates better. The quick reader took 28,800 steps from nothing.
  data: the fit split of frames, crops, crops-us and empty; rendered plates and lookalikes
  sha256:
    reader.onnx: c53a481a5c9bd5c4ea01efc2bba4458b2a97d2c0acd92d1a2daf6de7e4f94632
    reader-weights.npz: aeb9f462145faed37a9c50518a878e810432b2ad8998726756abdd15613692b1
    quick-reader.onnx: 625128f67d9d4fc7dff81ee195baf7aff01fe9731cb87c170e28aa65ba5f7657
    locator.onnx: dc4acc33da4a4b6357af480a786922563e25163993d9d4e2020bfb7c716906a2
    locator-weights.npz: 853395143cb205eac55181f22126eb2682ac39d7601442778ad8633e50f7670b
    glance.onnx: c567b6c032fb1dd1c28d14a2405a5764a79f15089559f435bcbd662c52ba4a08
    glance-weights.npz: 36059e9548d6ffe02c4a7ea778267116a0a5424c1b8d1b1dabb5c157a3166300

- command: python -m scripts.models.rebuild DATA/train --only surroundings --seed 0
  recipe: From nothing, 4,000 steps of 192 views, to tell the places of plates from all others.
  data: the fit split of frames, crops and empty
  sha256:
    surroundings.onnx: 220d12bae24f8798af45ff1af5ab91abb2d20d2a967bb18475bfec82bff37dec
    surroundings-weights.npz: bd7fab10d1137c538d923e5661eb581e987255e9e5e4d96ff8e8cf820b25521b

- command: python -m scripts.models.rebuild DATA/train --only plateness --fonts FONTS --seed 0
  recipe: Logistic regression on the clues that the networks above give.
  data: the tune split of frames and empty; rendered plates and lookalikes
  sha256:
    plateness.npz: 2741b44bf344af4c09cef007eb111044cf36d3de695094de6ddb2e3e3e926072

- command: python -m scripts.models.rebuild DATA/train --only fused --fonts FONTS --seed 0
  recipe: >-
    Onward from the reader of commit 2118972, on plates that were filmed from afar, put through H.264 and fused:
    72,000 passes. 500 steps, then 2,675 in each of three runs whose weights were averaged every 25 steps. That is less
    than the command gives it, and the first half of the passes were made before the renderer drew stacked characters.
  data: >-
    the fit split of crops and crops-us, and rendered plates, on the vehicles of frames; as what is no plate, rendered
    lookalikes and what the locator finds in frames and empty
  sha256:
    fused-reader.onnx: 61d9b872c3cfec5f120683d1e3f58545c9d9f559322df275b932645ee58845f9

- command: python -m scripts.models.rebuild DATA/train --only state --fonts FONTS --seed 0
  recipe: >-
    From nothing, in two runs of 6,000 and 10,900 steps of 64 plates, put into dealers' frames, bad light and poor
    cameras.
    `python -m scripts.models.calibrate_state DATA/train` then fits the constants in recognition/attributes/state.py.
  data: the fit split of crops-us; as unknown designs, the fit split of crops, coloured, and rendered plates
  sha256:
    state.onnx: 8f08446a8d9a610350154f67b890baba7f4b56e044fe9550025c412bf0b5e925
    state-features.npz: 320c9f1bb871ff30f728d383802caa80f5f9fbc6864cbf220cd98a2b374e8760
    state-weights.npz: 4c740292e1cd528088f08567ba81c4cbdaaf1b243d59fc4cb7439a6ad33b8716

- command: python -m scripts.models.rebuild DATA/train --only colour --seed 0
  recipe: Two small classifiers, on quantiles of 18,000 grey photographs of vehicles that were given paint, lamps and light.
  data: the fit split of the frames that scripts/models/vehicle_tones.yaml names, whose tones are model-labelled
  sha256:
    colour.npz: 986ba31e7b11e752ef2f326620ce0802ea046a1d10f3d91d9f8e44063e897433
