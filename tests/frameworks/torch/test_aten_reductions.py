"""ATen's reductions, searches and sorts."""

import torch


def test_sums_and_extremes(check):
    check("""
        x.sum(), x.sum(1), x.sum((0, -1), keepdim=True), x.sum(dim=[]), s.sum(0), e.sum(0), b.sum(), k.sum(1), h.sum(2)
        x.sum(dtype=torch.float64), j.sum(0, dtype=torch.int32), x.prod(), j.prod(1, keepdim=True), e.prod(0)
        x.mean(), x.mean((1, 2)), x.mean(-1, keepdim=True), i.mean(dtype=torch.float32), x.mean(None, keepdim=True)
        odd[:1].nansum(), odd.nansum(0), odd[:1].nanmean(1)
        x.amax(), x.amax((0, 2)), i.amin(1, keepdim=True), x.aminmax(dim=1), x.max(), i.min(), odd.max(), odd.amin(1)
        b.all(), b.any(), b.all(1), c.any(0, keepdim=True), x.any((0, 1)), b.all((0, 2)), k.any(1), b.any(()), e.all()
        i.count_nonzero(), b.count_nonzero((0, 1)), x.logsumexp(1), (x * 99).logsumexp((0, 2), True), odd.logsumexp(0)
        x.cumsum(1), b.cumsum(-1), j.cumsum(0, dtype=torch.float32), s.cumsum(0), x.cumprod(2), i.cummax(2), x.cummin(1)
    """)


def test_moments_and_norms(check):
    check("""
        x.var(), x.var(False), x.var(1), x.var((0, 2), False, True), x.var(2, correction=2), x.var(0, correction=0)
        x.std(), x.std(True), x.std(-1, unbiased=False), x.std((1, 2), keepdim=True), s.var(), (x + 100).var(2)
        torch.var_mean(x, 1), torch.var_mean(x, False), torch.var_mean(x, 1, False, True)
        torch.std_mean(x), torch.std_mean(x, True), torch.std_mean(x, (0, 1), False)
        x.norm(), x.norm(1, 1), x.norm(3, (0, 2), True), x.norm(inf), x.norm(-inf, 2), i.float().norm(0, 1), z.norm()
        aten.norm(x, 2), aten.norm(x, 1.5, [1], True)
        aten.frobenius_norm(x, [0, 1]), F.normalize(x), F.normalize(x, 1, 2)
        torch.linalg.norm(x), torch.linalg.norm(m, 1)
        torch.linalg.norm(x, 1, 2), torch.linalg.norm(x, -inf, (2, 0), True)
        torch.linalg.matrix_norm(x), torch.linalg.matrix_norm(x, inf), torch.linalg.vector_norm(x, dtype=torch.float64)
        F.cosine_similarity(x, y), F.cosine_similarity(x, v, -1)
        F.pairwise_distance(m, v), F.pairwise_distance(x, y, 1.0)
        torch.cdist(x, y), torch.cdist(x, m, 1.0), torch.cdist(m, y[0], inf), F.pdist(m), F.pdist(m, 3.0)
    """)


def test_order(check):
    check(
        """
        x.argmax(), x.argmin(1), i.argmax(2, keepdim=True)
        x.argmax(keepdim=True), odd.argmax(1), odd.argmin(1), s.argmax(0)
        x.max(1), i.min(-1, keepdim=True), odd.max(1), b.max(2)
        x.topk(2), x.topk(2, 1, largest=False), x.topk(0)
        x.sort(), x.sort(0, True), i.sort(stable=True, dim=1), s.sort()
        odd[:, 2:].sort(), x.argsort(1), i.argsort(stable=True, descending=True)
        x.kthvalue(2), x.kthvalue(1, 1, True), x.median(), i.median(), x.median(2), x.median(1, True), odd.median(1)[0]
        torch.bucketize(i, edges), torch.bucketize(x, edges, right=True, out_int32=True), torch.searchsorted(edges, 3)
        torch.searchsorted(x.sort()[0], y, side="right"), torch.searchsorted(v, x, sorter=v.argsort())
        torch.isin(i, edges), torch.isin(i, 3, invert=True)
        """,
        edges=torch.tensor([-5, 0, 0, 3, 8]),
    )


def test_shapes_that_depend_on_data(check):
    check("""
        b.nonzero(), i.argwhere(), c.nonzero(as_tuple=True), torch.where(b), (x > 9).nonzero()
        aten._unique2(i, True, True, True), i.unique()
        j.unique_consecutive(), b.long().unique_consecutive(return_inverse=True, return_counts=True)
        j.abs().flatten().bincount(), j[0].abs().bincount(v, 9)
        x[b], x[:, c], x.masked_select(c), x[x > 9], x[b].sum() / b.sum()
        v.repeat_interleave(j[0].abs()), x.repeat_interleave(j[0].abs(), 2), torch.repeat_interleave(j[1].abs())
    """)
