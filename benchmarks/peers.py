"""The same work, done by other tools: python peers.py NAME ARGUMENT..."""

import sys
from pathlib import Path

import numpy as np

SIX = ("np", "pd", "area_mn", "lpi", "lsi", "ai")


def read(path):
    import rasterio

    with rasterio.open(path) as file:
        return file.read().transpose(1, 2, 0)


def write(path, values):
    import rasterio

    values = np.atleast_3d(values).transpose(2, 0, 1)
    with rasterio.open(
        path,
        "w",
        "GTiff",
        *values.shape[:0:-1],
        len(values),
        dtype=values.dtype,
        compress="deflate",
        zlevel=1,
        tiled=True,
    ) as file:
        file.write(values)


def metrics(source, which):
    import landschaft

    wanted = {"level": "class"} if which == "all" else {"what": [f"lsm_c_{name}" for name in SIX]}
    landschaft.landscape_metrics(landschaft.load_raster(source), n_threads=2, **wanted)


def window(source, metric):
    import landschaft

    landschaft.window_metrics(landschaft.load_raster(source), 11, what=[f"lsm_l_{metric.lower()}"], n_threads=2)


def invest_cooling(folder, out):
    from natcap.invest import urban_cooling_model

    names = {
        "lulc_raster_path": "map.tif",
        "ref_eto_raster_path": "et0.tif",
        "aoi_vector_path": "zones.gpkg",
        "biophysical_table_path": "table.csv",
    }
    distances = {"green_area_cooling_distance": 450, "t_air_average_radius": 500}
    settings = {"t_ref": 30, "uhi_max": 4, "cc_method": "factors", **distances}
    valuation = {"do_energy_valuation": False, "do_productivity_valuation": False}
    urban_cooling_model.execute(invest_arguments(folder, names, out) | settings | valuation)


def invest_flood(folder, out):
    from natcap.invest import urban_flood_risk_mitigation

    names = {
        "lulc_path": "map.tif",
        "soils_hydrological_group_raster_path": "soil.tif",
        "aoi_watersheds_path": "zones.gpkg",
        "curve_number_table_path": "table.csv",
    }
    urban_flood_risk_mitigation.execute(invest_arguments(folder, names, out) | {"rainfall_depth": 80})


def invest_arguments(folder, names, out):
    return {key: str(Path(folder, name)) for key, name in names.items()} | {"workspace_dir": out, "n_workers": -1}


def as_xml(source, out):
    """OSMnx reads no .pbf, and no way with nodes that an extract has cut off."""
    import osmium

    nodes = set()
    with osmium.SimpleWriter(out) as writer:
        for element in osmium.FileProcessor(source):
            if element.is_node():
                nodes.add(element.id)
            if not element.is_way() or all(node.ref in nodes for node in element.nodes):
                writer.add(element)


def walk(source, people, parks, out):
    """Each home's walk to a park, by its nodes inside or else by those within 40 m."""
    import geopandas as gpd
    import networkx
    import osmnx

    osmnx.settings.useful_tags_way += ["foot"]
    graph = osmnx.graph_from_xml(source, bidirectional=True, simplify=False, retain_all=True)

    def is_open(tags):
        kind = tags.get("highway", "no")
        is_public = tags.get("access") not in ("private", "no") or tags.get("foot") == "yes"
        is_way = kind not in ("no", "motorway", "motorway_link", "construction", "proposed", "platform")
        return is_way and is_public and tags.get("foot") != "no"

    graph.remove_edges_from([edge for *edge, tags in graph.edges(keys=True, data=True) if not is_open(tags)])
    graph = osmnx.truncate.largest_component(graph)
    homes = gpd.read_file(people)
    crs = homes.estimate_utm_crs()
    nodes = osmnx.graph_to_gdfs(graph, edges=False).to_crs(crs)
    for park in gpd.read_file(parks).to_crs(crs).geometry:
        distances = nodes.iloc[nodes.sindex.query(park, "dwithin", distance=40)].distance(park)
        for node, metres in (distances[distances <= 0.5] if distances.min() <= 0.5 else distances).items():
            graph.add_edge("parks", node, length=metres)
    lengths = networkx.single_source_dijkstra_path_length(graph, "parks", weight="length")
    (_, nearest), to_node = nodes.sindex.nearest(homes.to_crs(crs).geometry, return_all=False, return_distance=True)
    np.save(out, [lengths[node] for node in nodes.index[nearest]] + to_node)


def segment(source, out):
    from skimage import graph, segmentation

    image = read(source)
    count = max(400, image[..., 0].size // 2500)
    superpixels = segmentation.slic(image, n_segments=count, compactness=30, start_label=1)
    regions = graph.cut_normalized(superpixels, graph.rag_mean_color(image, superpixels, mode="similarity"), rng=0)
    write(out, regions.astype(np.int32))


def forest(source, labels, out):
    from skimage.feature import multiscale_basic_features
    from sklearn.ensemble import RandomForestClassifier

    features, known = (
        multiscale_basic_features(read(source), sigma_min=1, sigma_max=16, channel_axis=-1),
        read(labels)[..., 0],
    )
    model = RandomForestClassifier(100, n_jobs=-1, random_state=0).fit(features[known > 0], known[known > 0])
    write(
        out,
        np.concatenate(
            [model.predict(rows.reshape(-1, rows.shape[-1])) for rows in np.array_split(features, 20)]
        ).reshape(known.shape),
    )


def denoise(source, out, sigma="25", patch="3", reach="6", strength="0.6"):
    from skimage.restoration import denoise_nl_means

    result = denoise_nl_means(
        read(source).astype(np.float32),
        int(patch),
        int(reach),
        float(strength) * float(sigma),
        sigma=float(sigma),
        channel_axis=-1,
    )
    write(out, result.round().clip(0, 255).astype(np.uint8))


def copy(folder, out):
    """Only reading a product's bands and writing them on the finest grid."""
    import rasterio

    paths = sorted(Path(folder).rglob("*_B*.tif"))
    with rasterio.open(paths[0]) as first:
        profile = first.profile | {
            "count": len(paths),
            "zlevel": 1,
            "num_threads": 2,
            "interleave": "band",
            "blockxsize": 256,
            "blockysize": 256,
        }
    with rasterio.open(out, "w", **profile) as file:
        for band, path in enumerate(paths, 1):
            with rasterio.open(path) as source:
                file.write(source.read(1, out_shape=file.shape), band)


def ga_bp(table):
    """Leave-one-out, with PyGAD for the starting weights and scikit-learn's network after them."""
    import warnings

    import pygad
    from sklearn.neural_network import MLPRegressor
    from sklearn.preprocessing import minmax_scale

    warnings.simplefilter("ignore")
    rows = minmax_scale(np.loadtxt(table, delimiter=",", skiprows=1), (-1, 1))
    count = rows.shape[1] - 1

    def layers(genes):
        first, biases, second, bias = np.split(genes, np.cumsum([6 * count, 6, 6]))
        return [first.reshape(count, 6), second[:, None]], [biases, bias]

    for held in range(len(rows)):
        x, y = np.hsplit(np.delete(rows, held, axis=0), [count])

        def fitness(_, genes, __, x=x, y=y):
            (first, second), (biases, bias) = layers(genes)
            return 1 / np.mean((np.tanh(x @ first + biases) @ second + bias - y) ** 2)

        search = pygad.GA(
            100,
            10,
            fitness,
            sol_per_pop=20,
            num_genes=6 * count + 13,
            init_range_low=-1,
            init_range_high=1,
            parent_selection_type="rws",
            crossover_probability=0.3,
            mutation_probability=0.1,
        )
        search.run()
        network = MLPRegressor(
            hidden_layer_sizes=6, activation="tanh", max_iter=1, warm_start=True, n_iter_no_change=1000
        ).fit(x, y.ravel())
        network.coefs_, network.intercepts_ = layers(search.best_solution()[0].astype(float))
        network.set_params(max_iter=1000).fit(x, y.ravel()).predict(rows[held : held + 1, :count])


def cover(problem):
    import pulp
    from scipy.spatial.distance import cdist
    from spopt.locate import MCLP

    given = np.load(problem)
    model = MCLP.from_cost_matrix(cdist(given["homes"], given["sites"]), given["people"], 300, int(given["count"]))
    model.solve(pulp.PULP_CBC_CMD(msg=False, gapRel=0.01), results=False)


def mosaic(photos, level, folder):
    """COLMAP's own pipeline for the cameras, and then orthority for each photo, with no seams or blending."""
    import tempfile

    import pycolmap
    from orthority import FrameCameras, Ortho

    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        database, options = Path(scratch) / "db", pycolmap.FeatureExtractionOptions(max_image_size=1000)
        options.sift.max_num_features = 2048
        pycolmap.extract_features(database, photos, extraction_options=options)
        pycolmap.match_exhaustive(database)
        pycolmap.incremental_mapping(database, photos, scratch)
        paths = sorted(Path(photos).iterdir())
        cameras = FrameCameras.from_images(paths)
        for path in paths:
            Ortho(path, level, cameras.get(path), cameras.crs).process(Path(scratch) / f"{path.stem}.tif")


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
