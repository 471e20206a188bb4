import { useEffect } from "preact/hooks";
import { useAnswer } from "./questions";
import { isConnected, isEmpty, setting, study } from "./server";
import { CheckStep } from "./steps/check/step";
import { DataStep } from "./steps/data/step";
import { DesignStep } from "./steps/design/step";
import { GradeStep } from "./steps/grade/step";
import { MapStep } from "./steps/mapping/step";
import { NoGround, step } from "./steps/order";
import { ReportStep } from "./steps/report";
import { Start } from "./steps/start";
import { TopBar } from "./top-bar";
import { Empty, Problem } from "./ui/status";
import { hasChosenLanguage, language, t } from "./words";

const STEPS = {
  data: DataStep,
  map: MapStep,
  check: CheckStep,
  grade: GradeStep,
  design: DesignStep,
  report: ReportStep,
};

export function App() {
  const state = study.value;
  const title = setting<string>("title");
  const ownLanguage = setting("language");

  useEffect(() => {
    if (ownLanguage === "zh" && !hasChosenLanguage.value) language.value = "zh";
  }, [ownLanguage]);

  useEffect(() => {
    document.documentElement.lang = language.value === "zh" ? "zh-Hans" : "en";
    document.title = title ? `${title} · bluegreen` : "bluegreen";
  }, [title, language.value]);

  return (
    <>
      <TopBar />
      {!isConnected.value && (
        <p class="banner" role="alert">
          {t("bluegreen has stopped. All that was saved is safe. Run “bluegreen open” again to go on.")}
        </p>
      )}
      {state && (state.has_study ? <OpenStudy /> : <Start />)}
    </>
  );
}

function OpenStudy() {
  const problem = study.value?.problem;
  const ground = useAnswer("ground", problem ? null : {});
  const Step = STEPS[step.value];
  if (!problem)
    return isEmpty() && step.value !== "data" ? <NoGround ground={{ status: "done" }} /> : <Step ground={ground} />;
  return (
    <main class="whole">
      <Empty icon="alert" title={t("The study file cannot be read")}>
        <Problem error={problem} />
        <p>{t("Correct it and save it, and this page goes on by itself.")}</p>
      </Empty>
    </main>
  );
}
