"""ATen's products, convolutions, pools, resizing and norms."""

import torch
from torch_cases import floats


def signals():
    return {"line": floats(2, 4, 9), "image": floats(2, 4, 7, 6), "volume": floats(1, 4, 5, 4, 6)}


def test_products(check):
    check(
        """
        x @ y.mT, x @ v, v @ x.mT, v @ v, m @ W.T, x[:, None] @ y.mT
        i @ i.mT, d @ d.mT, e @ W.T, aten.linalg_matmul(x, v)
        m.mm(W.T), x.bmm(y.mT), m.mv(v), v.dot(v), v.outer(B), v.ger(j[0]), m.trace()
        F.linear(x, W, B), F.linear(v, W), F.linear(x, m, v[:3])
        F.linear(x, v), F.linear(m, W, s), F.bilinear(x, y, T, B)
        B.addmm(m, W.T), s.addmm(m, m.T, beta=2, alpha=0.5), (s * nan).addmm(m, m.T, beta=0), v[:3].addmv(m, v, alpha=2)
        square.baddbmm(x, y.mT, beta=0.5), square[0].addbmm(x, y.mT)
        torch.einsum("bij,bkj->bik", x, y), torch.einsum("...i, i", x, v), torch.einsum("bii->b", square)
        torch.einsum("abc,bc,dc->da", x, m, W), torch.tensordot(x, m), torch.tensordot(x, y, ([2, 0], [2, 0]))
        torch.cross(x, y, 1), torch.linalg.cross(x.mT, m.T[None])
        square.inverse(), torch.linalg.inv(square), square.det(), torch.linalg.det(square[0])  # not core
        square.slogdet(), torch.linalg.slogdet(-square)  # not core
        torch.linalg.solve(square, x), torch.linalg.solve(square, v[:3])  # not core
        """,
        W=floats(5, 4),
        B=floats(5),
        T=floats(5, 4, 4),
        square=floats(2, 3, 3) + 5 * torch.eye(3),
    )


def test_convolutions(check):
    check(
        """
        F.conv1d(line, W1), F.conv1d(line[0], W1, B, 2, 1), F.conv1d(line, W1[:, :2], B, dilation=2, groups=2)
        F.conv2d(image, W2, B, (2, 1), (1, 2))
        F.conv2d(image[0], W2, padding="same"), F.conv2d(image, W2, padding="valid")
        F.conv2d(image, W2[:4, :1], None, 1, 1, 2, 4), F.conv2d(image, W2, B, padding="same", dilation=(2, 3))
        F.conv2d(image, image[:, :, :2, :2]), F.conv2d(image.double(), W2.double())
        F.conv3d(volume, W3, B, (1, 2, 1), 1), F.conv3d(volume, W3[:, :2], groups=2, dilation=(2, 1, 1))
        F.conv_transpose1d(line, W1[:4], B[:4], 2, 1, 1), F.conv_transpose2d(image, W2[:4], None, 2, (1, 0), (0, 1))
        F.conv_transpose2d(image, W2[:4, :3], B, (1, 3), groups=2, dilation=2)
        F.conv_transpose3d(volume, W3[:4], None, 2, 1)
        aten.convolution(image, W2, B, [1], [0], [1], False, [0], 1)
        aten._convolution_mode(line, W1, B, [1], "same", [1], 1)
        aten._convolution(image, W2, B, [1, 1], [0, 0], [1, 1], False, [0, 0], 1, False, False, True, True)
        F.unfold(image, (2, 3), 2, 1, (1, 2)), F.unfold(image[0], 2)
        F.fold(line, (4, 4), 2), F.fold(line[0], 4, 2, 1, 1, 2)
        """,
        **signals(),
        W1=floats(6, 4, 3),
        W2=floats(6, 4, 3, 2),
        W3=floats(6, 4, 2, 3, 2),
        B=floats(6),
    )


def test_pools(check):
    check(
        """
        F.max_pool1d(line, 2), F.max_pool1d(line[0], 3, 2, 1, 2, True), F.max_pool1d(line, 3, 1, return_indices=True)
        F.max_pool2d(image, 3, 2, 1), F.max_pool2d(image, (2, 3), ceil_mode=True), F.max_pool2d(image[0], 2, 1, 0, 2)
        F.max_pool2d(image, 3, 2, 1, ceil_mode=True, return_indices=True)
        F.max_pool2d(image.round(), 2, return_indices=True)
        F.max_pool3d(volume, 2), F.max_pool3d(volume, (3, 2, 2), 2, 1, ceil_mode=True, return_indices=True)
        F.avg_pool1d(line, 3, 2, 1), F.avg_pool1d(line, 4, 3, 1, True, False)
        F.avg_pool2d(image, 2), F.avg_pool2d(image[0], 3, 1, 1)
        F.avg_pool2d(image, 3, 2, 1, True), F.avg_pool2d(image, 3, 2, 1, True, False)
        F.avg_pool2d(image, 3, 2, 1, True, True, 5)
        F.avg_pool3d(volume, 2), F.avg_pool3d(volume, 3, 2, 1, True), F.avg_pool3d(volume, 2, 2, 1, False, False, 3)
        F.adaptive_avg_pool1d(line, 4), F.adaptive_avg_pool2d(image, 1), F.adaptive_avg_pool2d(image, (3, 4))
        F.adaptive_avg_pool2d(image[0], (9, 3)), F.adaptive_avg_pool3d(volume, (2, 3, 1)), F.lp_pool2d(image, 2.0, 2)
        F.adaptive_max_pool1d(line, 4, True), F.adaptive_max_pool2d(image.round(), (3, 4), True)
        F.adaptive_max_pool2d(image[0], 1), F.adaptive_max_pool3d(volume, (2, 3, 4), True)
        F.max_unpool2d(*F.max_pool2d(image, 2, return_indices=True), 2)  # not traced
        F.max_unpool1d(*F.max_pool1d(line, 3, return_indices=True), 3)  # not traced
        F.max_unpool3d(*F.max_pool3d(volume, 2, return_indices=True), 2)  # not traced
        """,
        **signals(),
    )


def test_resizing(check):
    check(
        """
        [F.interpolate(t, 8, mode=how) for t in (line, image, volume) for how in ("nearest", "nearest-exact", "area")]
        [F.interpolate(image, scale_factor=f, mode=how) for f in (2, 1.7, 0.6) for how in ("nearest", "nearest-exact")]
        [F.interpolate(image, scale_factor=f, mode=how) for f in (2, (1.7, 1.1), 0.6) for how in Smooth]
        [F.interpolate(image, size, mode=how, align_corners=True) for size in ((9, 4), 1) for how in Smooth]
        [F.interpolate(image, size, mode=how, antialias=True) for size in ((3, 4), 9) for how in Smooth]
        F.interpolate(image, scale_factor=1.7, mode="bilinear", recompute_scale_factor=True)
        F.interpolate(line, 5, mode="linear"), F.interpolate(line, scale_factor=1.5, mode="linear", align_corners=True)
        F.interpolate(volume, scale_factor=1.5, mode="trilinear")
        F.interpolate(image, volume.shape[-2:], mode="bilinear")
        aten.upsample_bilinear2d(image, [10, 9], False, 1.5, 1.6), aten.upsample_nearest2d(image, [10, 9], 1.5, None)
        F.pixel_shuffle(image, 2), F.pixel_shuffle(image[0], 2)
        F.pixel_unshuffle(volume, 2), F.channel_shuffle(image, 2)
        """,
        **signals(),
        Smooth=("bilinear", "bicubic"),
    )


def test_scripted_interpolate(check_scripted):
    check_scripted(
        """
        aten.__interpolate(image, [5, 9], None), aten.__interpolate(line, 4, None, "area")
        aten.__interpolate(image, None, 1.7, "bilinear", False, False)
        aten.__interpolate(image, None, [1.5, 0.7], "bicubic", False, True)
        F.interpolate(image, [5, 9]), F.interpolate(line, 4, mode="area")
        F.interpolate(image, scale_factor=1.7, mode="bilinear")
        F.interpolate(image, None, [1.5, 0.7], "bicubic", True)
        F.interpolate(image, None, 1.7, "bilinear", False, True)
        """,
        **signals(),
    )


def test_grids(check):
    check(
        """
        [F.grid_sample(image, grid, "bilinear", edge, False) for edge in ("zeros", "border")]
        [F.grid_sample(image, grid, "nearest", edge, False) for edge in ("zeros", "border")]
        F.grid_sample(image, grid, "bicubic", "reflection", True)
        F.grid_sample(volume, cloud, "bilinear", "reflection", False)
        aten.grid_sampler_2d(image, grid, 0, 0, True), aten.grid_sampler_3d(volume, cloud, 1, 1, True)
        F.affine_grid(x[:, :2, :3], [2, 1, 3, 5], False), F.affine_grid(x, [2, 1, 2, 3, 4], True)
        """,
        **signals(),
        grid=floats(2, 3, 5, 2),
        cloud=floats(1, 2, 3, 2, 3),
    )


def test_norms(check):
    check(
        """
        F.batch_norm(image, M, V, G, B), F.batch_norm(m, M, V)
        F.batch_norm(line, M, V, None, B, eps=0.1), F.batch_norm(volume, M, V, G)
        F.batch_norm(image, None, None, G, B, True), torch.native_batch_norm(line, G, B, None, None, True, 0.1, 1e-3)
        aten._native_batch_norm_legit(line, G, B, M, V, False, 0.1, 1e-3)[0]  # not core
         aten._native_batch_norm_legit(m, G, B, True, 0.1, 1e-3)
        aten._native_batch_norm_legit_no_training(image, G, B, M, V, 0.1, 1e-3)[0]
        F.instance_norm(image), F.instance_norm(line, None, None, G, B), F.instance_norm(volume, M, V, G, B, False)
        F.group_norm(image, 2, G, B), F.group_norm(line, 4)
        F.group_norm(m, 1, G), torch.native_group_norm(line, G, B, 2, 4, 9, 2, 0.1)
        F.layer_norm(x, [4], G, B), F.layer_norm(x, [3, 4], Plane)
        F.layer_norm(x, [4], None, B, 0.1), F.layer_norm(x, [4], v, v)
        torch.native_layer_norm(x, [3, 4], None, None, 1e-3), F.rms_norm(x, [4], G), F.rms_norm(x, [3, 4], None, 0.1)
        torch._weight_norm(x, y[:, :1, :1]), torch._weight_norm(x, y[:1, :1], 2), F.local_response_norm(image, 3)
        F.dropout(x, 0.5, False), F.dropout(x, 0.0)
        F.dropout2d(image, 0.5, False), F.alpha_dropout(x), F.feature_alpha_dropout(x)
        torch.native_dropout(x, 0.5, False)
        """,
        **signals(),
        G=floats(4),
        B=floats(4),
        M=floats(4),
        V=floats(4, low=0.5),
        Plane=floats(3, 4),
    )


def test_boxes(check):
    check(
        """
        vision.nms(corners, scores, 0.5), vision.nms(corners, scores, 0.2)
        vision.nms(corners[:0], scores[:0], 0.5)  # not exported core dynamic
        """,
        corners=torch.cat([floats(30, 2, low=0, high=4), floats(30, 2, low=4, high=9)], 1),
        scores=floats(30),
    )


def test_regions(check):
    check(
        """
        vision.roi_align(image, rois, (2, 3)), vision.roi_align(image, rois, 2, 0.5, 2, True)
        vision.roi_align(image, rois[:0], 2), vision.roi_pool(image, rois, (3, 2), 0.8)
        vision.deform_conv2d(image, shifts, W)  # not dynamic
        vision.deform_conv2d(image, shifts, W[:, :2], v, mask=shifts[:, :6])  # not dynamic
        """,
        **signals(),
        rois=torch.tensor([[0, 0.3, 1, 4.5, 6], [1, -2, 2, 9, 3.2], [1, 2, 2, 2.2, 2.1]]),
        shifts=floats(2, 12, 5, 5),
        W=floats(4, 4, 3, 2),
    )
