import json

import numpy as np
import pytest
import torch
import transformers
import trimesh
from PIL import Image
from support import flat, khronos_issues

from hinterland.assets.loading import load_mesh
from hinterland.assets.making.objtext import parse_obj
from hinterland.errors import ModelError
from hinterland.scenes.loading import load_scene

CUBE = trimesh.exchange.obj.export_obj(trimesh.creation.box(), header=None).strip().splitlines()


def test_the_library_is_searched_by_meaning_and_takes_colour_and_size(hinterland, tmp_path):
    code, out, _ = hinterland(
        ["asset", "a pale blue toadstool with spots, 2 m tall", "--out", "m.glb"]
    )
    assert code == 0 and "the library's mushroom" in out
    mesh = load_mesh(tmp_path / "m.glb")
    (part,) = mesh.parts
    red, _, blue = part.colours[part.vertices[:, 2].argmax(), :3].astype(int)
    assert blue > 2 * red
    assert part.colours[part.vertices[:, 2] < 0.6, :3].min() > 150  # the stem is as it was
    assert (
        mesh.bounds[1, 2] == pytest.approx(2, rel=0.1) and khronos_issues(tmp_path / "m.glb") == []
    )


def test_it_says_when_nothing_is_close(hinterland, tmp_path):
    code, _, err = hinterland("asset guitar --out m.glb")
    assert code == 2 and "nothing in the library is close to 'guitar'" in err
    assert [path.name for path in tmp_path.iterdir()] == ["scene.yaml"]


def test_a_scenes_prompt_may_choose_from_the_users_folder(tmp_path):
    trimesh.creation.box().export(tmp_path / "grand_piano_02.stl")
    things = [{"prompt": each, "at": [0, 9]} for each in ("a giant piano", "a sailing ship")]
    piano, ship = load_scene(flat(*things, assets=str(tmp_path))).meshes
    assert (piano.triangles, piano.bounds[1, 2]) == (12, 3.5) and ship.triangles > 50


def test_assets_draws_a_sheet(hinterland, tmp_path):
    box = trimesh.creation.box()
    box.visual.face_colors = (230, 0, 0)
    box.export(tmp_path / "box.ply")
    assert hinterland("assets . --out s.png")[0] == 0
    red, green, _ = Image.open(tmp_path / "s.png").getpixel((80, 80))
    assert red > 2 * green


def test_obj_text_is_repaired():
    *lines, _, last = CUBE
    flipped = "f " + " ".join(last.split()[:0:-1])
    text = "\n".join(
        ["Here it is:", "```obj", *lines, lines[-1], flipped, "f 1 2 99", "f 1 1 2", "f 3"]
    )
    mesh, repairs = parse_obj(text)
    assert mesh.is_watertight and mesh.volume == pytest.approx(1) and len(repairs) == 4


def test_any_text_gives_a_sound_mesh_or_a_model_error():
    rng, junk = (
        np.random.default_rng(0),
        ["v 1 2", "v nan 0 0", "f -1 -2 -3 -99", "f 0 1 2", "v 1e999 0 0", "f a b c", ""],
    )
    made = 0
    for _ in range(200):
        lines = [rng.choice(junk) if rng.random() < rng.random() ** 3 else line for line in CUBE]
        try:
            mesh, _ = parse_obj("\n".join(lines)[: rng.integers(200, 900)])
        except ModelError:
            continue
        made += 1
        assert np.isfinite(mesh.vertices).all() and mesh.area_faces.min() > 0
    assert 20 < made < 200


def letters(kind, **more):
    alphabet = [*map(chr, range(33, 127)), "\u0120", "\u010a"]
    tokens = [*alphabet, *(f"{c}</w>" for c in alphabet), "<|startoftext|>", "<|endoftext|>"]
    return kind(vocab={token: n for n, token in enumerate(tokens)}, merges=[], **more)


def test_a_language_models_answer_becomes_a_mesh_or_a_clear_failure(
    hinterland, tmp_path, monkeypatch
):
    tokenizer = letters(transformers.GPT2Tokenizer, chat_template="{{ messages[0].content }}")
    sizes = {
        "hidden_size": 8,
        "intermediate_size": 8,
        "num_hidden_layers": 1,
        "num_attention_heads": 1,
    }
    config = transformers.LlamaConfig(
        vocab_size=len(tokenizer), max_position_embeddings=80, **sizes
    )
    for part in (tokenizer, transformers.LlamaForCausalLM(config)):
        part.save_pretrained(tmp_path / "tiny")
    line = ["asset", "a green box", "--generator", "obj", "--model", "tiny", "--out", "m.glb"]
    code, _, err = hinterland(line)
    assert code == 2 and "wrote no usable mesh" in err and not (tmp_path / "m.glb").exists()

    answer = torch.tensor([tokenizer("\n".join(CUBE)).input_ids])
    monkeypatch.setattr(
        transformers.LlamaForCausalLM,
        "generate",
        lambda _, input_ids, **more: torch.hstack([input_ids, answer]),
    )
    assert "no repairs" in hinterland(line)[1]
    (part,) = load_mesh(tmp_path / "m.glb").parts
    assert len(part.faces) == 12 and (part.colours[:, 1] > 2 * part.colours[:, 0].astype(int)).all()


@pytest.mark.parametrize("asked", ["teapot", "--image a.png"])
def test_shap_e_makes_a_coloured_mesh_from_words_or_a_picture(
    hinterland, tmp_path, asked, monkeypatch
):
    import diffusers
    from diffusers.pipelines.shap_e import ShapERenderer

    torch.manual_seed(0)
    sizes = {
        "hidden_size": 8,
        "intermediate_size": 8,
        "num_hidden_layers": 1,
        "num_attention_heads": 1,
    }
    renderer = ShapERenderer(param_shapes=((8, 93), *[(8, 8)] * 3), d_latent=8, d_hidden=8)
    renderer.mesh_decoder.cases[[1, 254], 0], renderer.mesh_decoder.masks[[1, 254], 0] = (
        torch.tensor([0, 4, 8]),
        True,
    )
    parts = {
        "shap_e_renderer": renderer,
        "scheduler": diffusers.HeunDiscreteScheduler(prediction_type="sample"),
        "prior": diffusers.PriorTransformer(
            1,
            8,
            1,
            8,
            32,
            0,
            norm_in_type="layer",
            encoder_hid_proj_type=None,
            added_emb_type=None,
            clip_embed_dim=16,
        ),
        "text_encoder": transformers.CLIPTextModelWithProjection(
            transformers.CLIPTextConfig(vocab_size=200, projection_dim=8, **sizes)
        ),
        "tokenizer": letters(transformers.CLIPTokenizer, model_max_length=77),
        "image_encoder": transformers.CLIPVisionModel(
            transformers.CLIPVisionConfig(image_size=224, patch_size=224, **sizes)
        ),
        "image_processor": transformers.CLIPImageProcessorPil(),
    }
    for name, part in parts.items():
        part.save_pretrained(tmp_path / "tiny" / name)
    monkeypatch.setattr(
        ShapERenderer.decode_to_mesh.__wrapped__, "__defaults__", (12, 4096, tuple("RGB"))
    )
    Image.new("RGBA", (40, 30)).save(tmp_path / "a.png")
    code, out, err = hinterland(f"asset {asked} --generator shap-e --model tiny --out m.glb")
    assert code == 0 and "Made by tiny" in out, err
    assert np.ptp(load_mesh(tmp_path / "m.glb").bounds, axis=0).max() == pytest.approx(1.5)


def test_a_model_that_cannot_be_had_is_an_error_and_check_loads_none(hinterland, tmp_path):
    scene = flat({"prompt": "a teapot", "generator": "Shap-E", "model": "./no/such", "at": [0, 4]})
    (tmp_path / "scene.yaml").write_text(json.dumps(scene))
    assert hinterland("check scene.yaml")[0] == 0
    code, _, err = hinterland("run scene.yaml")
    assert code == 2 and "Cannot load the model ./no/such" in err
