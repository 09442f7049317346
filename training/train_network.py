#!/usr/bin/env python3
"""Trains the gaze network: once on all the clips, and once without each fold of them."""

import argparse
import copy
import json
import random
from pathlib import Path

import gaze_data
import torch
from backbone import Backbone
from corpus import Corpus, DataSet, Kind
from distil import distil
from model_file import write_network
from network import Network
from pseudo_labels import LabelledFrames, label_frames
from shots import Compositor
from teacher import Readouts, gather_examples, report_scores, train_readouts


def parse_arguments() -> argparse.Namespace:
    options = argparse.ArgumentParser(description=__doc__)
    add = options.add_argument
    add("--stills", type=Path, nargs="+", required=True, help="folders of pictures with gaze")
    add("--clips", type=Path, nargs="+", required=True, help="folders of videos with gaze")
    add("--same-camera", nargs="+", default=[], metavar="A,B", help="clips that share a fold")
    add("--pictures", type=Path, help="a folder of further pictures, without gaze")
    add("--videos", type=Path, help="a folder of further videos, without gaze")
    add("--fonts", type=Path, default=Path("/usr/share/fonts"), help="for captions and slides")
    add("--output", type=Path, required=True, help="a folder for the networks")
    add("--backbone", default="facebook/vjepa2-vitl-fpc64-256", help="a V-JEPA 2 or a DINOv2")
    add("--folds", type=int, choices=range(2, 11), metavar="N", default=3)
    add("--seed", type=int, default=0)
    add("--batch", type=int, default=128, help="in frames")
    add("--teacher-shots", type=int, default=7_000, help="with gaze; about 4 MB each, at the peak")
    add("--teacher-steps", type=int, default=500)
    add("--lessons", type=int, default=104_000, help="frames that the teacher labels; 0.53 MB each")
    add("--steps", type=int, default=24_000, help="on what the teacher learned from stills")
    add("--clip-steps", type=int, default=7_000, help="for each network without a fold")
    add("--final-steps", type=int, default=46_000, help="for the network on all the clips")
    arguments = options.parse_args()
    if min(arguments.lessons, arguments.teacher_shots) < arguments.batch or arguments.batch < 4:
        options.error("--batch must be at least 4, and at most --lessons and --teacher-shots")
    return arguments


def read_corpus(arguments: argparse.Namespace) -> Corpus:
    sets = [DataSet(f.name, Kind.STILLS, gaze_data.read_stills(f)) for f in arguments.stills]
    clips = [DataSet(f.name, Kind.CLIPS, gaze_data.read_clips(f)) for f in arguments.clips]
    names = [[clip.name for clip in each.footage] for each in clips]
    cameras = [camera.split(",") for camera in arguments.same_camera]
    fold_of_clip = gaze_data.deal_folds(names, cameras, arguments.folds)
    (arguments.output / "folds.json").write_text(json.dumps(fold_of_clip, indent=1))
    sets += clips
    if arguments.pictures:
        sheets = gaze_data.read_contact_sheets(arguments.pictures, arguments.seed)
        sets.append(DataSet("pictures", Kind.UNLABELLED_STILLS, sheets))
    if arguments.videos:
        videos = gaze_data.read_videos(arguments.videos)
        sets.append(DataSet("videos", Kind.UNLABELLED_CLIPS, videos))
    if empty := [each.name for each in sets if not each.footage]:
        raise SystemExit(f"there is too little to learn from in: {', '.join(empty)}")
    return Corpus(sets, fold_of_clip)


def train_teacher(arguments: argparse.Namespace, backbone: Backbone, corpus: Corpus) -> Readouts:
    shots, batch = arguments.teacher_shots, arguments.batch // 4
    stills = gather_examples(backbone, corpus, Kind.STILLS, shots * 2 // 3, batch)
    clips = gather_examples(backbone, corpus, Kind.CLIPS, shots // 3, batch)
    readouts = Readouts(backbone.width, len(corpus.sets), arguments.folds)
    train_readouts(readouts, corpus, stills, clips, arguments.teacher_steps)
    report_scores(backbone, readouts, corpus, batch)
    return readouts


def make_labelled_frames(arguments: argparse.Namespace) -> LabelledFrames:
    corpus = read_corpus(arguments)
    compositor = Compositor(arguments.fonts, max(arguments.lessons // 80, 8))
    backbone = Backbone(arguments.backbone)
    readouts = train_teacher(arguments, backbone, corpus)
    batch = arguments.batch // 4
    return label_frames(backbone, readouts, corpus, compositor, arguments.lessons, batch)


def train_students(arguments: argparse.Namespace, frames: LabelledFrames) -> None:
    network, folds, batch = Network(), arguments.folds, arguments.batch
    if frames.folds.is_cuda:
        network.compile(dynamic=False)
    # The first stage owes nothing to any clip's gaze, so that all the networks can start from it.
    distil(network, frames, frames.folds < 0, 0, arguments.steps, batch, rate=8e-3)
    start = copy.deepcopy(network.state_dict())
    for fold in range(folds + 1):
        steps = arguments.final_steps if fold == folds else arguments.clip_steps
        network.load_state_dict(start)
        distil(network, frames, frames.folds != fold, fold + 1, steps, batch, rate=5e-3)
        name = "all" if fold == folds else f"fold{fold}"
        write_network(arguments.output / f"{name}.network.safetensors", network)


def main() -> None:
    arguments = parse_arguments()
    arguments.output.mkdir(parents=True, exist_ok=True)
    random.seed(arguments.seed)
    torch.manual_seed(arguments.seed)
    torch.backends.cudnn.benchmark = True
    torch.set_default_device("cuda" if torch.cuda.is_available() else "cpu")
    train_students(arguments, make_labelled_frames(arguments))


if __name__ == "__main__":
    main()
